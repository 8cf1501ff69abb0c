/* A crashed process's stack as text, without anything that changes from run to run. Each frame is a
 * line, innermost first: "FILE+0xOFFSET", then " FUNCTION+0xOFFSET" and " SOURCE:LINE" if those are
 * known. Without a function, CODE_MARK, a hash and "]" may follow. Code that comes from no file is
 * "?". */
#ifndef SPVMORPH_BASE_FRAMES_H
#define SPVMORPH_BASE_FRAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_FRAMES = 200, MAX_FRAME_LENGTH = 384, MAX_FRAME_PATHS = 8192 };

#define CODE_MARK " [code "

typedef struct {
  const char *file, *function; /* Null if unknown. */
  uint64_t file_offset, function_offset;
  const char *source; /* The path of the line's file; null if unknown. */
  int line;
  uint32_t code_mark; /* The same for this place after a rebuild; 0 if unknown. */
} Frame;

/* Holds no pointers, so that processes can share it. Zeroed is empty. */
typedef struct {
  uint32_t count;
  char text[MAX_FRAMES * MAX_FRAME_LENGTH];
  char paths[MAX_FRAME_PATHS]; /* Of the frames' files, a line each, as far as they fit. */
} Frames;

/* Allocates nothing. False if they were full. */
bool frames_add(Frames *frames, Frame frame);
/* For a frame that is text already, without its newline. */
void frames_add_line(Frames *frames, const char *line, size_t length);

#endif

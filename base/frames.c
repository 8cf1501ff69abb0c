#include "base/frames.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

bool frames_add(Frames *frames, Frame frame) {
  if (frames->count >= MAX_FRAMES) return false;
  frames->count++;
  char *line = frames->text + strlen(frames->text);
  const char *slash = frame.file ? strrchr(frame.file, '/') : NULL;
  const char *file = slash ? slash + 1 : frame.file;
  if (!file) {
    snprintf(line, MAX_FRAME_LENGTH, "?\n");
  } else if (!frame.function) {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 "\n", file, frame.file_offset);
  } else {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 " %.200s+0x%" PRIx64 "\n", file,
             frame.file_offset, frame.function, frame.function_offset);
  }
  return true;
}

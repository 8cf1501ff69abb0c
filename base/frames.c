#include "base/frames.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *without_folders(const char *path) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  return slash ? slash + 1 : path;
}

static void add_path(Frames *frames, const char *path) {
  const size_t length = strlen(path);
  char *line = frames->paths;
  for (; *line; line += strcspn(line, "\n") + 1) {
    if (strncmp(line, path, length) == 0 && line[length] == '\n') return;
  }
  const size_t room = sizeof frames->paths - (size_t)(line - frames->paths);
  if (length + 1 < room) snprintf(line, room, "%s\n", path);
}

void frames_add_line(Frames *frames, const char *line, size_t length) {
  if (frames->count >= MAX_FRAMES || length + 1 >= MAX_FRAME_LENGTH) return;
  frames->count++;
  snprintf(frames->text + strlen(frames->text), MAX_FRAME_LENGTH, "%.*s\n", (int)length, line);
}

bool frames_add(Frames *frames, Frame frame) {
  if (frames->count >= MAX_FRAMES) return false;
  frames->count++;
  char *line = frames->text + strlen(frames->text);
  const char *file = without_folders(frame.file);
  char place[64] = "";
  if (frame.source) {
    snprintf(place, sizeof place, " %.48s:%d", without_folders(frame.source), frame.line);
  }
  if (file) add_path(frames, frame.file);
  if (!file) {
    snprintf(line, MAX_FRAME_LENGTH, "?\n");
  } else if (!frame.function && frame.code_mark) {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 CODE_MARK "%08" PRIx32 "]\n", file,
             frame.file_offset, frame.code_mark);
  } else if (!frame.function) {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 "\n", file, frame.file_offset);
  } else {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 " %.200s+0x%" PRIx64 "%s\n", file,
             frame.file_offset, frame.function, frame.function_offset, place);
  }
  return true;
}

#include "base/frames.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char *without_folders(const char *path) {
  const char *slash = path ? strrchr(path, '/') : NULL;
  return slash ? slash + 1 : path;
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
  if (!file) {
    snprintf(line, MAX_FRAME_LENGTH, "?\n");
  } else if (!frame.function) {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 "\n", file, frame.file_offset);
  } else {
    snprintf(line, MAX_FRAME_LENGTH, "%.60s+0x%" PRIx64 " %.200s+0x%" PRIx64 "%s\n", file,
             frame.file_offset, frame.function, frame.function_offset, place);
  }
  return true;
}

#include "fuzz/campaign/finding/picture_file.h"

#include <png.h>

enum { MAGNIFICATION = 16, SIDE = GRID_SIZE * MAGNIFICATION };

void encode_picture(const Pictures *pictures, PictureRole role, Text *file) {
  Colour *pixels = allocate((size_t)SIDE * SIDE, sizeof *pixels);
  for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
    pixels[i] = pictures->pixels[role][i / SIDE / MAGNIFICATION][i % SIDE / MAGNIFICATION];
  }
  png_image image = {
      .version = PNG_IMAGE_VERSION, .width = SIDE, .height = SIDE, .format = PNG_FORMAT_RGBA};
  png_alloc_size_t size = 2 * sizeof *pixels * SIDE * SIDE;
  ARRAY_RESIZE(*file, size);
  const bool written = png_image_write_to_memory(&image, file->items, &size, 0, pixels, 0, NULL);
  file->count = written ? (uint32_t)size : 0;
  free(pixels);
}

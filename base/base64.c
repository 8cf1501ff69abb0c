#include "base/base64.h"

#include <string.h>

static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void base64_encode(const void *bytes, size_t size, Text *text) {
  for (size_t start = 0; start < size; start += 3) {
    const size_t count = MIN(size - start, (size_t)3);
    const uint8_t *group = (const uint8_t *)bytes + start;
    uint32_t bits = 0;
    for (size_t i = 0; i < 3; i++) bits = bits << 8 | (i < count ? group[i] : 0U);
    char digits[4] = {'=', '=', '=', '='};
    for (size_t i = 0; i <= count; i++) digits[i] = alphabet[bits >> (18 - 6 * i) & 63];
    text_append(text, digits, sizeof digits);
  }
}

/* Negative for what is no digit. */
static int digit_value(char digit) {
  if (digit == '-') return 62;
  if (digit == '_') return 63;
  const char *found = strchr(alphabet, digit);
  return found ? (int)(found - alphabet) : -1;
}

bool base64_decode(const char *text, Text *bytes) {
  const size_t length = strcspn(text, "=");
  const char *const padding[] = {"", "", "==", "="};
  if (length % 4 == 1) return false;
  if (text[length] && strcmp(text + length, padding[length % 4]) != 0) return false;
  uint32_t bits = 0;
  for (size_t i = 0; i < length; i++) {
    const int value = digit_value(text[i]);
    if (value < 0) return false;
    bits = bits << 6 | (uint32_t)value;
    /* Each digit of a group but the first completes a byte. */
    const uint8_t byte = (uint8_t)(bits >> (6 - 2 * (i % 4)));
    if (i % 4) text_append(bytes, &byte, 1);
  }
  return true;
}

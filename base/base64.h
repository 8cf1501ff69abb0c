/* Base64, as in RFC 4648. */
#ifndef SPVMORPH_BASE_BASE64_H
#define SPVMORPH_BASE_BASE64_H

#include "base/text.h"

/* Appends the bytes in the standard alphabet, with padding. */
void base64_encode(const void *bytes, size_t size, Text *text);
/* Appends what `text` stands for. The alphabet may be the standard or the URL-safe one, and the
 * padding may be left out. After a failure, `bytes` may hold a part of the result. */
bool base64_decode(const char *text, Text *bytes);

#endif

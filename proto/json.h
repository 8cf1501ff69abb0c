/* The proto3 JSON mapping of any protobuf-c message, driven by its descriptor. */
#ifndef SPVMORPH_PROTO_JSON_H
#define SPVMORPH_PROTO_JSON_H

#include <jansson.h>
#include <protobuf-c/protobuf-c.h>

#include "base/error.h"

/* A JSON string of any bytes. If they are not UTF-8, all but the ASCII become question marks. */
json_t *json_text(const char *text);
/* The same, but null for an empty text. */
static inline json_t *json_text_or_null(const char *text) {
  return *text ? json_text(text) : json_null();
}
/* Appends it indented, with a line break at the end, and releases it. */
void append_json(json_t *json, Text *text);
/* The same without blanks, for a program to read. */
void append_json_line(json_t *json, Text *text);

/* Appends the message as JSON that is easy to edit and to diff: camelCase keys, default values
 * left out, one line for each top-level field and for each item of a top-level list of messages. */
void message_to_json(const ProtobufCMessage *message, Text *json);

/* Appends the message as JSON on one line, without a line break. */
void message_to_json_line(const ProtobufCMessage *message, Text *json);

/* Returns a message that lives in `arena`, or null with an error that gives the place: a line and
 * column for bad syntax, a path such as fact[2].blockIsDeadFact.blockId otherwise.
 *
 * Keys may be camelCase or snake_case, and integers may be quoted. A negative integer in an
 * unsigned field stands for its two's complement. Unknown and repeated keys are errors. */
void *message_from_json(const ProtobufCMessageDescriptor *descriptor, const char *json, size_t size,
                        Arena *arena, Error *error);
/* Its two halves, for a caller that edits the tree between them, and then releases it. */
json_t *json_parse(const char *json, size_t size, Error *error);
void *message_from_tree(const ProtobufCMessageDescriptor *descriptor, json_t *root, Arena *arena,
                        Error *error);

/* As json_parse, for a plain file. The error names it. */
json_t *read_json_file(const char *path, Error *error);

#endif

/* What reading and writing JSON both need to know about a field. */
#ifndef SPVMORPH_PROTO_JSON_FIELD_H
#define SPVMORPH_PROTO_JSON_FIELD_H

#include <protobuf-c/protobuf-c.h>

#include "base/text.h"

/* Appends the field's name in camelCase. */
void field_append_key(const ProtobufCFieldDescriptor *field, Text *key);
/* The size in memory of the field's value, or of one item if it is repeated. */
size_t field_value_size(const ProtobufCFieldDescriptor *field);
/* True of enums too. */
bool field_is_signed(const ProtobufCFieldDescriptor *field);

static inline bool field_is_repeated(const ProtobufCFieldDescriptor *field) {
  return field->label == PROTOBUF_C_LABEL_REPEATED;
}

static inline bool field_is_in_oneof(const ProtobufCFieldDescriptor *field) {
  return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF;
}

#endif

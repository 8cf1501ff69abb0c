/* Short names for the schema's messages, and their binary form. Messages live in arenas. */
#ifndef SPVMORPH_PROTO_MESSAGE_H
#define SPVMORPH_PROTO_MESSAGE_H

#include "base/error.h"
#include "proto/spvmorph.pb-c.h"

typedef Spvmorph__Sequence SequenceMessage;
typedef Spvmorph__Options OptionsMessage;
typedef Spvmorph__Binding BindingMessage;
typedef Spvmorph__FactList FactListMessage;
typedef Spvmorph__Fact FactMessage;
typedef Spvmorph__Transformation StepMessage;
typedef Spvmorph__Literal LiteralMessage;
typedef Spvmorph__Reference Reference;
typedef Spvmorph__Fallback Fallback;
typedef Spvmorph__Address AddressMessage;
typedef Spvmorph__Use UseMessage;
typedef Spvmorph__Guard GuardMessage;

/* A message with default values. NEW_MESSAGE takes the message's name in snake_case. */
void *message_new(const ProtobufCMessageDescriptor *descriptor, Arena *arena);
#define NEW_MESSAGE(name, arena) message_new(&spvmorph__##name##__descriptor, arena)

/* Appends the binary form. */
void message_pack(const ProtobufCMessage *message, Text *bytes);
/* Null if the bytes are no such message. */
void *message_unpack(const ProtobufCMessageDescriptor *descriptor, const void *bytes, size_t size,
                     Arena *arena);
void *message_copy(const ProtobufCMessage *message, Arena *arena);

/* Gives a field, which is in no oneof, the value that it has in `source`. They then share its
 * parts. */
void message_share_field(ProtobufCMessage *message, const ProtobufCMessage *source,
                         const ProtobufCFieldDescriptor *field);

/* The first message, at any depth, that was unpacked with a field that the schema lacks. */
const ProtobufCMessage *message_find_unknown_field(const ProtobufCMessage *message);

/* Calls `visit` on each message directly inside `message` until it returns false. Returns
 * whether it never did. */
typedef bool MessageVisitor(ProtobufCMessage *child, void *context);
bool message_visit_children(const ProtobufCMessage *message, MessageVisitor *visit, void *context);

#endif

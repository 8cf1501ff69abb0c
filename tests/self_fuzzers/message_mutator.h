/* Arbitrary changes to any message, one field at a time. They go by its descriptor alone, so they
 * cover whatever the schema gains. */
#ifndef SPVMORPH_TESTS_SELF_FUZZERS_MESSAGE_MUTATOR_H
#define SPVMORPH_TESTS_SELF_FUZZERS_MESSAGE_MUTATOR_H

#include "base/random.h"
#include "proto/message.h"

typedef ARRAY(ProtobufCMessage *) Messages;

typedef struct {
  Random random;
  Arena arena;      /* For what is put into messages. */
  Messages sources; /* They, and the values of their fields, are copied to where they fit. */
} MessageMutator;

void message_mutator_free(MessageMutator *mutator);

/* Appends the message, and all those inside it. */
void collect_messages(ProtobufCMessage *message, Messages *messages);

/* Changes one field of the message, or of a message inside it. */
void mutate_message(MessageMutator *mutator, ProtobufCMessage *root);

/* A libFuzzer mutator for a message in either encoding. It changes now a field, now the bytes. */
size_t mutate_encoded(const ProtobufCMessageDescriptor *descriptor, bool is_json, uint8_t *data,
                      size_t size, size_t max_size, unsigned seed);

#endif

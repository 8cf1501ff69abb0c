/* The pictures in the folder of a wrong colour, such as expected.png. */
#ifndef SPVMORPH_FUZZ_CAMPAIGN_FINDING_PICTURE_FILE_H
#define SPVMORPH_FUZZ_CAMPAIGN_FINDING_PICTURE_FILE_H

#include "fuzz/oracle/pictures.h"

#define PICTURE_EXTENSION ".png"

/* Replaces `file`. Each fragment is a square that is large enough to see. */
void encode_picture(const Pictures *pictures, PictureRole role, Text *file);

#endif

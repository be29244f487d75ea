/* The numbers of a DataArray in VTK's XML formats, however they are encoded. */
#ifndef TELA_FORMATS_VTP_ARRAY_H
#define TELA_FORMATS_VTP_ARRAY_H

#include "core/list.h"
#include "core/text.h"
#include "formats/xml.h"

/* What holds for all of a file's arrays. */
typedef struct {
    bool big_endian, base64; /* the latter of the appended data */
    int header_bytes;
    tela_label compressor;      /* empty for none */
    const char *appended, *end; /* NULL if nothing is appended */
} tela_vtp_encoding;

typedef struct {
    long long line; /* 0 if the file has no such array */
    enum { TELA_VTP_ASCII, TELA_VTP_INLINE, TELA_VTP_APPENDED } format;
    char kind; /* 'I', 'U' or 'F', as the name of its type starts */
    int bytes; /* of a number */
    int64_t offset;
    tela_text text;
} tela_vtp_array;

typedef TELA_LIST(double) tela_vtp_numbers;

/* From the start tag. The caller then gathers `text`, and frees it. */
tela_status tela_vtp_array_describe(const tela_xml_element *element, tela_vtp_array *array,
                                    tela_error *error);

/* Fails unless it holds just `count` numbers, all finite. */
tela_status tela_vtp_array_decode(const tela_vtp_array *array, const tela_vtp_encoding *encoding,
                                  int64_t count, tela_vtp_numbers *numbers, tela_error *error);

#endif

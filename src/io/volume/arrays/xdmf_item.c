#include "io/volume/arrays/xdmf_item.h"

#include "io/volume/arrays/reader.h"
#include "io/volume/payload.h"

// References are XPath. Those that end in a name are followed, as nearly all do.
const opr_element *opr_xdmf_resolve(const opr_element *item)
{
    opr_text path = opr_xml_value(item, "Reference"), name = opr_text_string(""), before;
    if (!opr_text_size(path))
        return item;
    path = opr_text_is(path, "XML") ? opr_xml_text(item) : path;
    while (opr_text_split(&path, '=', &before) && opr_text_size(path)) {
        const char quote = *path.at++;
        opr_text_split(&path, quote, &name);
    }
    const opr_element *found = item;
    while (found->parent)
        found = found->parent;
    for (; found && opr_text_size(name); found = found->following) {
        const opr_text own = opr_xml_value(found, "Name");
        if (found != item && !strcmp(found->name, "DataItem") &&
            opr_text_size(own) == opr_text_size(name) &&
            !memcmp(own.at, name.at, opr_text_size(name)))
            return found;
    }
    return NULL;
}

int opr_xdmf_dimensions(const opr_element *element, int64_t *out, int most)
{
    opr_text text = opr_xml_value(element, "Dimensions"), word;
    text = opr_text_size(text) ? text : opr_xml_value(element, "NumberOfElements");
    int count = 0;
    for (; opr_text_word(&text, &word); count++)
        if (count == most || !opr_parse_integer(word, &out[count]) || out[count] < 1)
            return 0;
    return count;
}

static opr_status fail_shape(opr_error *err)
{
    return OPR_FAIL(err, OPR_ERR_FORMAT,
                    "has a DataItem that does not fit its grid; correct their Dimensions");
}

static opr_status set_shape(const int64_t size[3], const int64_t *dimensions, int rank,
                            opr_volume_params *header, opr_error *err)
{
    double channels = 1;
    for (int i = 0; i < rank; i++)
        channels *= (double)dimensions[i];
    channels /= (double)size[0] * (double)size[1] * (double)size[2];
    if (!rank || channels != floor(channels) || channels > OPR_MAX_COUNT)
        return fail_shape(err);
    return opr_header_set_shape(header,
                                (int64_t[]){size[0], size[1], size[2], (int64_t)channels, 1}, err);
}

// ---- Text ----

typedef struct text_values {
    int64_t size[3], channels;
    double at[];
} text_values;

static opr_status read_text(void *user, const opr_region *region, void *voxels, opr_error *err)
{
    (void)err;
    const text_values *self = user;
    const int64_t *o = region->origin, *n = region->size;
    for (int64_t row = 0; row < n[1] * n[2]; row++) {
        const int64_t first =
            ((o[2] + row / n[1]) * self->size[1] + o[1] + row % n[1]) * self->size[0] + o[0];
        opr_gather((double *)voxels + row * n[0],
                   self->at + first * self->channels + region->channel, (size_t)n[0],
                   (size_t)self->channels, sizeof(double));
    }
    return OPR_OK;
}

static opr_status open_text(const opr_element *item, const int64_t size[3],
                            opr_volume_params *header, opr_error *err)
{
    opr_text text = opr_xml_text(item), word;
    int64_t count = 0;
    for (opr_text rest = text; opr_text_word(&rest, &word);)
        count++;
    header->type = OPR_F64;
    OPR_TRY(set_shape(size, &count, count > 0, header, err));
    OPR_TRY(opr_header_set_reader(header, read_text, free,
                                  sizeof(text_values) + (size_t)count * sizeof(double), err));
    text_values *self = header->user;
    memcpy(self->size, size, sizeof self->size);
    self->channels = header->channels;
    for (double *to = self->at; opr_text_word(&text, &word); to++)
        if (!opr_parse_double(word, to))
            return OPR_FAIL(err, OPR_ERR_FORMAT,
                            "has \"%.*s\" among the numbers of a DataItem; correct it",
                            OPR_QUOTE(word));
    return OPR_OK;
}

// ---- Other files ----

static opr_type type_of(const opr_element *item)
{
    static const opr_type_names names = {[OPR_U8] = "UChar UChar1 UInt1",
                                         [OPR_I8] = "Char Char1 Int1",
                                         [OPR_U16] = "UShort UShort2 UInt2",
                                         [OPR_I16] = "Short Short2 Int2",
                                         [OPR_U32] = "UInt UInt4",
                                         [OPR_I32] = "Int Int4",
                                         [OPR_U64] = "UInt8",
                                         [OPR_I64] = "Int8",
                                         [OPR_F32] = "Float Float4",
                                         [OPR_F64] = "Float8 Double Double8"};
    opr_text kind = opr_xml_value(item, "NumberType");
    kind = opr_text_size(kind) ? kind : opr_xml_value(item, "DataType");
    kind = opr_text_size(kind) ? kind : opr_text_string("Float");
    char name[128];
    snprintf(name, sizeof name, "%.*s%.*s", OPR_QUOTE(kind),
             OPR_QUOTE(opr_xml_value(item, "Precision")));
    return opr_type_named(opr_text_string(name), names);
}

static opr_status open_binary(const opr_input *input, const opr_element *item,
                              const int64_t size[3], opr_volume_params *header, opr_error *err)
{
    const opr_text packing = opr_xml_value(item, "Compression"), seek = opr_xml_value(item, "Seek");
    opr_payload payload = {.encoding = opr_text_is(packing, "Zlib")    ? OPR_ENCODING_DEFLATE
                                       : opr_text_is(packing, "BZip2") ? OPR_ENCODING_BZIP2
                                                                       : OPR_ENCODING_RAW,
                           .big_endian = opr_text_is(opr_xml_value(item, "Endian"), "Big"),
                           .has_trailer = true,
                           .order = "cxyz"};
    int64_t dimensions[OPR_MAX_RANK];
    header->type = type_of(item);
    if (!header->type ||
        (opr_text_size(seek) && (!opr_parse_integer(seek, &payload.skip) || payload.skip < 0)))
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "has a DataItem with an unknown type or Seek; correct it");
    OPR_TRY(set_shape(size, dimensions, opr_xdmf_dimensions(item, dimensions, OPR_MAX_RANK), header,
                      err));
    OPR_TRY(opr_paths_add(&payload.files, input->path, opr_xml_text(item), err));
    return opr_payload_attach(&payload, input, header, err);
}

typedef struct hdf_source {
    char *path, *name;
    const double *slab; // starts, strides and counts, or NULL
    int slab_rank;
    const int64_t *size;
    opr_volume_params *header;
} hdf_source;

// The dimensions that are longer than 1 must be those of the grid, and then its channels.
static opr_status match_dimensions(const int64_t *count, opr_array_reader *self,
                                   const opr_volume_params *header, opr_error *err)
{
    const int64_t wanted[] = {header->size[2], header->size[1], header->size[0], header->channels};
    size_t next = 0;
    for (int i = 0; i < self->array.rank; i++) {
        while (next < 4 && wanted[next] == 1)
            next++;
        if (count[i] > 1 && (next == 4 || count[i] != wanted[next]))
            return fail_shape(err);
        self->letters[i] = count[i] > 1 ? "zyxc"[next++] : 0;
    }
    return OPR_OK;
}

static opr_status attach_hdf(const hdf_source *from, opr_error *err)
{
    opr_volume_params *header = from->header;
    OPR_TRY(opr_header_set_reader(header, opr_array_read, opr_array_release,
                                  sizeof(opr_array_reader), err));
    header->sequential = false;
    opr_array_reader *self = header->user;
    const opr_array *array = &self->array;
    OPR_TRY(opr_store_open(&self->store, opr_hdf5_store, from->path, err));
    OPR_TRY(opr_blame(
        from->name, opr_hdf5_store->open_array(&self->store, from->name, &self->array, err), err));
    int64_t count[OPR_MAX_RANK];
    memcpy(count, array->shape, sizeof count);
    for (int i = 0, rank = array->rank; from->slab && i < rank; i++) {
        const double start = from->slab[i], length = from->slab[2 * rank + i];
        if (from->slab_rank != rank || (from->slab[rank + i] != 1 && length != 1) ||
            !(start >= 0 && length >= 1 && start + length <= (double)array->shape[i]))
            return OPR_FAIL(
                err, OPR_ERR_UNSUPPORTED,
                "has a HyperSlab that is no plain box in its array; save the array alone");
        self->start[i] = (int64_t)start;
        count[i] = (int64_t)length;
    }
    header->type = array->type;
    OPR_TRY(set_shape(from->size, count, array->rank, header, err));
    return match_dimensions(count, self, header, err);
}

static void try_hdf(void *from)
{
    attach_hdf(from, NULL);
}

// The text is "file:/array".
static opr_status open_hdf(const opr_input *input, const opr_element *item, hdf_source from,
                           opr_error *err)
{
    const opr_text text = opr_xml_text(item);
    const char *colon = memrchr(text.at, ':', opr_text_size(text));
    if (!colon)
        return OPR_FAIL(err, OPR_ERR_FORMAT,
                        "names \"%.*s\" where file.h5:/array belongs; correct it", OPR_QUOTE(text));
    OPR_TRY(opr_path_beside(input->path, (opr_text){text.at, colon, text.at}, &from.path, err));
    opr_status status =
        opr_path_beside("", (opr_text){colon + 1, text.end, text.at}, &from.name, err);
    opr_stores_lock();
    if (status == OPR_OK)
        status = opr_store_load(opr_hdf5_store, err);
    if (status == OPR_OK)
        status = opr_rehearse(try_hdf, &from, err);
    if (status == OPR_OK)
        status = attach_hdf(&from, err);
    opr_stores_unlock();
    opr_blame(opr_base_name(from.path), status, err);
    free(from.path);
    free(from.name);
    return status;
}

opr_status opr_xdmf_item_open(const opr_input *input, const opr_element *item,
                              const int64_t size[3], opr_volume_params *header, opr_error *err)
{
    double slab[3 * OPR_MAX_RANK] = {0};
    hdf_source hdf = {.size = size, .header = header};
    item = opr_xdmf_resolve(item);
    const opr_element *choice = opr_xml_child(item, "DataItem");
    if (choice && (opr_text_is(opr_xml_value(item, "ItemType"), "HyperSlab") ||
                   opr_text_is(opr_xml_value(item, "Type"), "HyperSlab"))) {
        int count = 0;
        for (opr_text text = opr_xml_text(choice);
             count < 3 * OPR_MAX_RANK && opr_text_double(&text, &slab[count], NULL) == OPR_OK;)
            count++;
        hdf.slab = slab;
        hdf.slab_rank = count / 3;
        item = opr_xdmf_resolve(opr_xml_find(choice->sibling, "DataItem"));
    }
    const opr_text format = opr_xml_value(item, "Format");
    if (!item || item->child || (hdf.slab && !opr_text_is(format, "HDF")))
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED,
                        "has a DataItem that is missing, or is a function or an unusual reference; "
                        "save it from ParaView as .vti");
    return opr_text_is(format, "HDF")      ? open_hdf(input, item, hdf, err)
           : opr_text_is(format, "Binary") ? open_binary(input, item, size, header, err)
                                           : open_text(item, size, header, err);
}

opr_status opr_xdmf_item_load(const opr_input *input, const opr_element *item, int64_t count,
                              double *out, opr_error *err)
{
    opr_facts_draft draft;
    opr_volume_params header = opr_header_start(&draft, 0);
    const opr_region all = {.size = {count, 1, 1}};
    opr_status status = opr_xdmf_item_open(input, item, all.size, &header, err);
    void *stored = status == OPR_OK ? calloc((size_t)count, sizeof(double)) : NULL;
    if (status == OPR_OK)
        status = !stored ? opr_fail_memory(err, (size_t)count * sizeof(double), "coordinates")
                 : header.channels > 1 ? fail_shape(err)
                                       : header.read(header.user, &all, stored, err);
    for (size_t i = 0; status == OPR_OK && i < (size_t)count; i++)
        out[i] = opr_load_number(stored, header.type, i);
    free(stored);
    if (header.release)
        header.release(header.user);
    opr_facts_draft_release(&draft);
    return status;
}

#include "io/common/xml_tree.h"

#include <expat.h>
#include <limits.h>

typedef struct builder {
    XML_Parser parser;
    opr_element **root, *open, *last, *closed;
    bool is_out_of_memory;
} builder;

static void give_up(builder *self)
{
    self->is_out_of_memory = true;
    XML_StopParser(self->parser, XML_FALSE);
}

static void on_start(void *user, const char *name, const char **attributes)
{
    builder *self = user;
    size_t count = 0, bytes = strlen(name) + 1;
    while (attributes[count])
        bytes += strlen(attributes[count++]) + 1;
    opr_element *added = calloc(1, sizeof *added + (count + 1) * sizeof(char *) + bytes);
    if (!added) {
        give_up(self);
        return;
    }
    char *texts = (char *)(added->attributes + count + 1);
    for (size_t i = 0; i < count; i++) {
        added->attributes[i] = texts;
        texts = stpcpy(texts, attributes[i]) + 1;
    }
    added->name = memcpy(texts, name, strlen(name) + 1);
    added->parent = self->open;
    *(self->last ? &self->last->following : self->root) = added;
    if (self->open)
        *(self->closed ? &self->closed->sibling : &self->open->child) = added;
    self->open = self->last = added;
    self->closed = NULL;
}

static void on_end(void *user, const char *name)
{
    (void)name;
    builder *self = user;
    self->closed = self->open;
    self->open = self->open ? self->open->parent : NULL;
}

static void on_text(void *user, const char *letters, int length)
{
    builder *self = user;
    opr_element *to = self->open;
    if (!to || opr_reserve(&to->content, &to->capacity, to->size + (size_t)length + 1, 1, NULL)) {
        give_up(self);
        return;
    }
    memcpy(to->content + to->size, letters, (size_t)length);
    to->size += (size_t)length;
}

opr_status opr_xml_parse(opr_text text, opr_element **root, opr_error *err)
{
    *root = NULL;
    if (opr_text_size(text) > OPR_XML_MAX_BYTES)
        return OPR_FAIL(err, OPR_ERR_UNSUPPORTED, "has over 1 GiB of XML; save it in parts");
    text = opr_text_trim(text);
    // The text is UTF-8 by now, whatever its declaration says.
    builder self = {XML_ParserCreate("UTF-8"), .root = root};
    if (!self.parser)
        return opr_fail_memory(err, opr_text_size(text), "the XML");
    XML_SetUserData(self.parser, &self);
    XML_SetElementHandler(self.parser, on_start, on_end);
    XML_SetCharacterDataHandler(self.parser, on_text);
    opr_status status = OPR_OK;
    if (!XML_Parse(self.parser, text.at, (int)opr_text_size(text), XML_TRUE))
        status = self.is_out_of_memory
                     ? opr_fail_memory(err, opr_text_size(text), "the XML")
                     : OPR_FAIL(err, OPR_ERR_FORMAT,
                                "its XML is cut short or damaged at line %lu (%s)" OPR_AGAIN,
                                (unsigned long)XML_GetCurrentLineNumber(self.parser),
                                XML_ErrorString(XML_GetErrorCode(self.parser)));
    XML_ParserFree(self.parser);
    return status;
}

void opr_xml_free(opr_element *root)
{
    while (root) {
        opr_element *next = root->following;
        free(root->content);
        free(root);
        root = next;
    }
}

opr_text opr_xml_value(const opr_element *self, const char *attribute)
{
    for (const char *const *pair = self ? self->attributes : NULL; pair && *pair; pair += 2)
        if (!strcmp(*pair, attribute))
            return opr_text_trim(opr_text_string(pair[1]));
    return opr_text_string("");
}

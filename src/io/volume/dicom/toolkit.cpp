#include "io/volume/dicom/toolkit.h"

#include <dcmtk/config/osconfig.h>

#include <dcmtk/dcmdata/dcdeftag.h>
#include <dcmtk/dcmdata/dcdict.h>
#include <dcmtk/dcmdata/dcfilefo.h>
#include <dcmtk/dcmdata/dcistrmf.h>
#include <dcmtk/dcmdata/dcmetinf.h>
#include <dcmtk/dcmjpeg/djcparam.h>
#include <dcmtk/dcmjpeg/djdijg12.h>
#include <dcmtk/dcmjpeg/djdijg16.h>
#include <dcmtk/dcmjpeg/djdijg8.h>

#include <cstring>
#include <memory>

namespace
{

// Gives zero, false or NULL in place of an exception.
template <typename Work> auto guarded(Work work) noexcept -> decltype(work())
{
    try {
        return work();
    } catch (...) {
        return {};
    }
}

// Finds a value in a deflated file again, by inflating all that comes before it.
class inflating_factory : public DcmInputFileStreamFactory
{
    offile_off_t skipped;

  public:
    inflating_factory(const OFFilename &path, offile_off_t start, offile_off_t offset)
        : DcmInputFileStreamFactory(path, start), skipped(offset - start)
    {
    }

    DcmInputStream *create() const override
    {
        DcmInputStream *stream = DcmInputFileStreamFactory::create();
        stream->installCompressionFilter(ESC_zlib);
        stream->skip(skipped);
        return stream;
    }

    DcmInputStreamFactory *clone() const override
    {
        return new inflating_factory(*this);
    }
};

// DCMTK's parser recurses into nested sequences without limit. This stream reports the end of the
// data before the stack can overflow. It also lets the parser skip long values in a deflated file,
// where it would otherwise allocate whatever length they claim.
class wary_stream : public DcmInputFileStream
{
    OFFilename path;
    uintptr_t floor = 0;
    offile_off_t deflated_from = -1;

  public:
    explicit wary_stream(const char *name) : DcmInputFileStream(name), path(name)
    {
    }

    OFCondition installCompressionFilter(E_StreamCompression kind) override
    {
        deflated_from = tell();
        return DcmInputFileStream::installCompressionFilter(kind);
    }

    DcmInputStreamFactory *newFactory() const override
    {
        return deflated_from < 0 ? DcmInputFileStream::newFactory()
                                 : new inflating_factory(path, deflated_from, tell());
    }

    void limit_stack(uintptr_t bytes)
    {
        floor = bytes ? reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) - bytes : 0;
    }

    offile_off_t avail() override
    {
        const auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
        return here < floor ? 0 : DcmInputFileStream::avail();
    }
};

// The JPEG library only warns of damaged data, and makes up the rest of the picture.
template <typename Base> class strict_decoder : public Base
{
    mutable bool warned = false;

  public:
    using Base::Base;

    bool has_warned() const
    {
        return warned;
    }

    void emitMessage(int level) const override
    {
        warned = warned || level < 0;
    }
};

DcmItem *unwrap(opr_dcm_item *item)
{
    return reinterpret_cast<DcmItem *>(item);
}

opr_dcm_item *wrap(DcmItem *item)
{
    return reinterpret_cast<opr_dcm_item *>(item);
}

DcmTagKey key(uint32_t tag)
{
    return {static_cast<Uint16>(tag >> 16), static_cast<Uint16>(tag)};
}

// Using the decoders directly leaves DCMTK's global list of codecs to the host program.
template <typename Base> bool decode_jpeg(const opr_dcm_stream &stream, void *pixels, Uint32 size)
{
    const DJCodecParameter settings(ECC_lossyYCbCr, EDC_never, EUC_never, EPC_colorByPixel);
    strict_decoder<Base> decoder(settings, OFFalse);
    return decoder.init().good() &&
           decoder.decode(stream.bytes, stream.size, static_cast<Uint8 *>(pixels), size, OFFalse)
               .good() &&
           !decoder.has_warned();
}

} // namespace

struct opr_dcm_file {
    wary_stream stream;
    DcmFileFormat content;
};

bool opr_dcm_start(void)
{
    static const bool ready = guarded([] {
        OFLog::getLogger("dcmtk").setLogLevel(OFLogger::OFF_LOG_LEVEL);
        // Archives store tags that they do not know with the VR "UN", whose values DCMTK would
        // otherwise return as hexadecimal bytes.
        dcmEnableUnknownVRConversion.set(OFTrue);
        return dcmDataDict.isDictionaryLoaded();
    });
    return ready;
}

opr_dcm_file *opr_dcm_open(const char *path, bool *intact)
{
    auto *file = guarded([&] { return new opr_dcm_file{wary_stream(path), {}}; });
    *intact = file && guarded([&] {
                  wary_stream &stream = file->stream;
                  stream.limit_stack(64 << 10);
                  file->content.transferInit();
                  const bool good =
                      stream.good() && file->content
                                           .readUntilTag(stream, EXS_Unknown, EGL_noChange,
                                                         DCM_MaxReadLength, key(0x7FE00008))
                                           .good();
                  file->content.transferEnd();
                  stream.limit_stack(0);
                  if (good)
                      stream.putback(); // to the tag that stopped the parser
                  return good;
              });
    return file;
}

void opr_dcm_close(opr_dcm_file **file)
{
    delete *file;
    *file = nullptr;
}

uint64_t opr_dcm_tell(const opr_dcm_file *file)
{
    return static_cast<uint64_t>(guarded([&] { return file->stream.tell(); }));
}

bool opr_dcm_skip(opr_dcm_file *file, uint64_t size)
{
    return guarded([&] {
        auto left = static_cast<offile_off_t>(size);
        for (offile_off_t count = 1; left && count > 0; left -= count)
            count = file->stream.skip(left);
        return !left;
    });
}

bool opr_dcm_read(opr_dcm_file *file, void *bytes, size_t size)
{
    return guarded([&] {
        const auto wanted = static_cast<offile_off_t>(size);
        offile_off_t done = 0;
        for (offile_off_t count = 1; done < wanted && count > 0; done += count)
            count = file->stream.read(static_cast<char *>(bytes) + done, wanted - done);
        return done == wanted;
    });
}

opr_dcm_item *opr_dcm_meta(opr_dcm_file *file)
{
    return guarded([&] { return wrap(file->content.getMetaInfo()); });
}

opr_dcm_item *opr_dcm_data(opr_dcm_file *file)
{
    return guarded([&] { return wrap(file->content.getDataset()); });
}

opr_dcm_item *opr_dcm_first(opr_dcm_item *item, uint32_t sequence)
{
    return guarded([&] {
        DcmSequenceOfItems *items = nullptr;
        const bool found = item && unwrap(item)->findAndGetSequence(key(sequence), items).good() &&
                           items && items->ident() == EVR_SQ && items->card();
        return wrap(found ? items->getItem(0) : nullptr);
    });
}

opr_dcm_item *opr_dcm_next(opr_dcm_item *item)
{
    return guarded([&] {
        DcmObject *items = item ? unwrap(item)->getParent() : nullptr;
        return wrap(items ? static_cast<DcmItem *>(items->nextInContainer(unwrap(item))) : nullptr);
    });
}

bool opr_dcm_has(opr_dcm_item *item, uint32_t tag)
{
    return guarded([&] { return item && unwrap(item)->tagExists(key(tag)); });
}

bool opr_dcm_text(opr_dcm_item *item, uint32_t tag, char *text, size_t size)
{
    *text = '\0';
    return guarded([&] {
        DcmElement *element = nullptr;
        OFString value;
        if (!item || unwrap(item)->findAndGetElement(key(tag), element).bad() ||
            element->getLengthField() >= size || element->getOFStringArray(value).bad() ||
            value.size() >= size)
            return false;
        std::memcpy(text, value.c_str(), value.size() + 1);
        return *text != '\0';
    });
}

const uint16_t *opr_dcm_words(opr_dcm_item *item, uint32_t tag, size_t *count)
{
    *count = 0;
    return guarded([&]() -> const uint16_t * {
        constexpr Uint32 most_bytes = 2 << 20;
        DcmElement *element = nullptr;
        Uint16 *words = nullptr;
        if (!item || unwrap(item)->findAndGetElement(key(tag), element).bad() ||
            element->getLengthField() > most_bytes || element->getUint16Array(words).bad() ||
            !words)
            return nullptr;
        *count = element->getLengthField() / sizeof *words;
        return words;
    });
}

const char *opr_dcm_bytes(opr_dcm_item *item, uint32_t tag, size_t *size)
{
    *size = 0;
    return guarded([&]() -> const char * {
        constexpr Uint32 most_bytes = 2 << 20;
        DcmElement *element = nullptr;
        Uint8 *bytes = nullptr;
        if (!item || unwrap(item)->findAndGetElement(key(tag), element).bad() ||
            element->getLengthField() > most_bytes || element->getUint8Array(bytes).bad() || !bytes)
            return nullptr;
        *size = element->getLengthField();
        return reinterpret_cast<const char *>(bytes);
    });
}

bool opr_dcm_decode(const opr_dcm_stream *stream, void *pixels, uint32_t size)
{
    return guarded([&] {
        if (stream->precision > 12)
            return decode_jpeg<DJDecompressIJG16Bit>(*stream, pixels, size);
        if (stream->precision > 8)
            return decode_jpeg<DJDecompressIJG12Bit>(*stream, pixels, size);
        return decode_jpeg<DJDecompressIJG8Bit>(*stream, pixels, size);
    });
}

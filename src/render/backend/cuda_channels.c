#include "render/backend/cuda_channels.h"

#include "render/backend/cuda_check.h"

// NOLINTBEGIN(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): equal inputs give
// equal bits
static bool have_one_path(const opr_kernel_instance *a, const opr_kernel_instance *b)
{
    const opr_medium *x = &a->medium, *y = &b->medium;
    return !memcmp(x->field.size, y->field.size, sizeof x->field.size) &&
           !memcmp(&x->to_grid, &y->to_grid, sizeof x->to_grid) &&
           !memcmp(&x->low, &y->low, sizeof x->low) &&
           !memcmp(&x->high, &y->high, sizeof x->high) && a->plane_count == b->plane_count &&
           !memcmp(a->planes, b->planes, sizeof a->planes);
}
// NOLINTEND(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c)

// The texture unit filters four floats no faster than one at a time.
bool opr_cuda_are_channels(const opr_launch_params *params, unsigned features)
{
    const unsigned plain = OPR_FEATURE_COMPOSITE | OPR_FEATURE_FINITE;
    const opr_kernel_instance *first = params->instances;
    if (params->instance_count < 2 || params->instance_count > OPR_TEXEL_CHANNELS ||
        (features & OPR_FEATURE_PAGED))
        return false;
    for (const opr_kernel_instance *one = first; one < first + params->instance_count; one++) {
        const opr_field *field = &one->medium.field;
        if ((one->medium.features & ~(unsigned)OPR_FEATURE_CLIPPED) != plain || field->nearest ||
            field->type != first->medium.field.type || !have_one_path(one, first))
            return false;
    }
    return true;
}

static int numbers_in_texel(int count)
{
    return count == 2 ? 2 : OPR_TEXEL_CHANNELS;
}

uint64_t opr_cuda_channels_bytes(const opr_launch_params *params)
{
    const opr_field *field = &params->media[0].field;
    return (uint64_t)field->size[0] * (uint64_t)field->size[1] * (uint64_t)field->size[2] *
           opr_type_size(field->type) * (uint64_t)numbers_in_texel(params->instance_count);
}

bool opr_cuda_channels_fit(const opr_cuda_channels *self, const opr_launch_params *params)
{
    const opr_field *field = &params->media[0].field;
    return !memcmp(self->size, field->size, sizeof self->size) &&
           self->packing.type == field->type &&
           numbers_in_texel(self->packing.count) == numbers_in_texel(params->instance_count);
}

static void allocate(opr_cuda_channels *self, const opr_launch_params *params)
{
    const opr_field *field = &params->media[0].field;
    const int bits = (int)opr_type_size(field->type) * 8,
              more = params->instance_count > 2 ? bits : 0;
    const struct cudaChannelFormatDesc format = {bits, bits, more, more,
                                                 cudaChannelFormatKindUnsigned};
    if (!opr_cuda_can_spare(opr_cuda_channels_bytes(params)) ||
        opr_cuda_texture_create(&self->texels, field->size, format, "channels", NULL) != OPR_OK ||
        opr_cuda_check(cudaMalloc((void **)&self->maps, opr_skip_maps_bytes(field)), "", NULL)) {
        opr_cuda_channels_release(self);
        self->is_refused = true;
    }
    memcpy(self->size, field->size, sizeof self->size);
    self->packing = (opr_cuda_packing){
        .count = params->instance_count, .type = field->type, .texels = self->texels.surface};
}

opr_status opr_cuda_channels_update(opr_cuda_channels *self, opr_launch_params *params,
                                    cudaStream_t stream, opr_error *err)
{
    if (!self->texels.array && !self->is_refused)
        allocate(self, params);
    if (self->is_refused)
        return OPR_OK;
    opr_cuda_packing *packing = &self->packing;
    const uint8_t *maps[OPR_TEXEL_CHANNELS] = {0};
    packing->count = params->instance_count;
    for (int n = 0; n < OPR_TEXEL_CHANNELS; n++) {
        const cudaTextureObject_t source =
            n < packing->count ? params->media[n].field.cuda.point : 0;
        if (source != packing->sources[n])
            packing->box = opr_whole_box(self->size);
        packing->sources[n] = source;
        maps[n] = n < packing->count ? params->media[n].to_visible : NULL;
    }
    if (packing->box.size[0])
        OPR_TRY(opr_cuda_check(opr_cuda_pack_channels(packing, stream), "pack the channels", err));
    packing->box = (opr_index_box){0};
    if (memcmp(self->united, maps, sizeof maps) != 0)
        OPR_TRY(opr_cuda_check(opr_cuda_unite_skip_maps(params, self->maps, stream),
                               "map empty space", err));
    memcpy(self->united, maps, sizeof maps);

    opr_medium *all = &params->media[0];
    all->field.cuda.values = self->texels.linear;
    all->to_visible = self->maps;
    all->to_dense = all->to_visible + opr_macrocell_count(&all->field);
    all->octants = all->to_dense + opr_macrocell_count(&all->field);
    return OPR_OK;
}

bool opr_cuda_channels_hold(const opr_cuda_channels *self, const opr_cuda_volume *volume)
{
    for (int n = 0; n < self->packing.count; n++)
        if (volume->voxels.point && volume->voxels.point == self->packing.sources[n])
            return true;
    return false;
}

void opr_cuda_channels_outdate(opr_cuda_channels *self, opr_index_box box)
{
    const opr_index_box old = self->packing.box;
    for (int axis = 0; axis < 3 && old.size[0]; axis++) {
        const int end = box.first[axis] + box.size[axis],
                  old_end = old.first[axis] + old.size[axis];
        box.first[axis] = box.first[axis] < old.first[axis] ? box.first[axis] : old.first[axis];
        box.size[axis] = (end > old_end ? end : old_end) - box.first[axis];
    }
    self->packing.box = box;
}

void opr_cuda_channels_release(opr_cuda_channels *self)
{
    opr_cuda_texture_release(&self->texels);
    if (self->maps)
        opr_cuda_ignore(cudaFree(self->maps));
    *self = (opr_cuda_channels){0};
}

/// Opalray's core: volumes, transfer functions, and rendering to memory. No OpenGL is needed.
/// base.h has the conventions that hold in every header.
#ifndef OPALRAY_OPALRAY_H
#define OPALRAY_OPALRAY_H

#include <opalray/filter.h>
#include <opalray/render.h>
#include <opalray/threads.h>
#include <opalray/transfer.h>
#include <opalray/volume.h>

#endif

# The library `opalray-gl`.
add_library(opalray-gl STATIC composite.c context.c draw.c filter.c guard.c handle.c offscreen.c
            owner.c program.c surface.c texture.c timers.c depth/choose.c depth/layers.c
            depth/routes.c interop/exchange.c)
target_include_directories(opalray-gl PRIVATE "${PROJECT_SOURCE_DIR}/src")
target_link_libraries(opalray-gl PUBLIC opalray PRIVATE opalray-base OpenGL::OpenGL OpenGL::EGL m)
opalray_embed_shaders(opalray-gl quad.vert composite.frag depth.comp depth.frag extremes.glsl
                      layer.comp)

if(OPALRAY_HAVE_CUDA)
  target_sources(opalray-gl PRIVATE interop/image.c interop/interop.c interop/shared.c)
  target_link_libraries(opalray-gl PRIVATE CUDA::cudart_static ${CMAKE_DL_LIBS})
else()
  target_sources(opalray-gl PRIVATE interop/absent.c)
endif()

opalray_add_shared(opalray-gl gl)

// Fails to compile if Opalray's own flags or private headers reach the parent project.
#if defined _GNU_SOURCE || defined OPR_HAVE_CUDA || defined _OPENMP || defined __OPTIMIZE__ ||     \
    defined __STRICT_ANSI__ || __has_include("base/common.h")
#error "a setting has leaked"
#endif

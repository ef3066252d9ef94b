# HDF5, NetCDF and XDMF. Only the libraries' headers and sonames are used here: they are loaded when
# such a file is opened, since they bring dozens of others.
target_sources(opalray-io PRIVATE conventions.c open.c reader.c store.c xdmf.c xdmf_item.c)

function(opalray_add_store name module package)
  option(OPALRAY_${name} "Read ${name}, if its library is found" ON)
  set(soname "")
  if(OPALRAY_${name})
    pkg_check_modules(${name} QUIET ${module})
  endif()
  if(OPALRAY_${name} AND ${name}_FOUND)
    opalray_find_soname(soname ${module} ${${name}_LINK_LIBRARIES})
  endif()
  if(soname)
    target_sources(opalray-io PRIVATE ${module}.c)
    target_include_directories(opalray-io SYSTEM PRIVATE ${${name}_INCLUDE_DIRS})
    target_compile_definitions(opalray-io PRIVATE
      OPR_${name}_MISSING=NULL "OPR_${name}_SONAME=\"${soname}\"")
  else()
    target_compile_definitions(opalray-io PRIVATE "OPR_${name}_MISSING=\"${package}\"")
  endif()
endfunction()

opalray_add_store(HDF5 hdf5 libhdf5-dev)
opalray_add_store(NETCDF netcdf libnetcdf-dev)

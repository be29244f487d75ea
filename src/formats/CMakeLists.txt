find_package(ZLIB REQUIRED)

tela_layer(formats
  SOURCES bands.c bars.c checkpoint_parts.c checkpoint_read.c checkpoint_write.c colour.c csv.c
          csv_read.c file.c hdf5_disk.c hdf5_file.c hdf5_guard.c heading.c history.c html.c jpeg.c
          lock.c mdl.c movie.c nifti.c npy.c plot.c png.c png_read.c raster.c records.c scatter.c
          series.c sheet.c sheet_header.c sheet_number.c sheet_row.c stl.c surface.c vtkhdf.c
          vtkhdf_chunk.c vtkhdf_grid.c vtkhdf_read.c vtp.c vtp_array.c xml.c xml_tree.c
  USES tela_core tela_scenario PkgConfig::JANSSON)
target_link_libraries(tela_formats
  PRIVATE HDF5::HDF5 PkgConfig::EXPAT PkgConfig::JPEG PNG::PNG Threads::Threads ZLIB::ZLIB)

set(include "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>")

# The algorithms are templates. These sources compile them once for the configured backend and the
# usual types, so that a program which calls them compiles quickly.
add_library(
  korral_algorithms STATIC
  src/graph/betweenness.cpp
  src/graph/bfs.cpp
  src/graph/communities.cpp
  src/graph/components.cpp
  src/graph/cores.cpp
  src/graph/degree_sum.cpp
  src/graph/from_edges.cpp
  src/graph/from_weighted_edges.cpp
  src/graph/pagerank.cpp
  src/graph/shortest_paths.cpp
  src/graph/strong_components.cpp
  src/graph/triangles.cpp
  src/graph/validate.cpp
  src/particles/advance.cpp
  src/particles/direct_sum.cpp
  src/particles/fmm_sum_double.cpp
  src/particles/fmm_sum_float.cpp
  src/particles/generators.cpp
  src/particles/lattice_sum.cpp
  src/particles/pair_force.cpp
  src/particles/reference.cpp
  src/particles/reference_fields.cpp
  src/particles/solve.cpp
  src/particles/tree_sum.cpp
  src/points/decimate_double.cpp
  src/points/decimate_float.cpp
  src/points/fields.cpp
  src/points/generators.cpp
  src/points/reference.cpp
  src/spatial/clusters.cpp
  src/spatial/count_neighbors.cpp
  src/spatial/index.cpp
  src/spatial/nearest.cpp
  src/spatial/neighbor_lists.cpp
  src/spatial/normals.cpp
  src/spatial/outliers.cpp
  src/spatial/verlet_list.cpp)
add_library(korral::algorithms ALIAS korral_algorithms)
korral_configure_target(korral_algorithms)
korral_use_precompiled(kokkos korral_algorithms)
target_include_directories(korral_algorithms PUBLIC "${include}")
target_link_libraries(korral_algorithms PUBLIC korral::core Kokkos::kokkoskernels)
# Contraction would make generated inputs depend on the processor.
set_source_files_properties(src/particles/generators.cpp src/points/generators.cpp
                            PROPERTIES COMPILE_OPTIONS -ffp-contract=off SKIP_PRECOMPILE_HEADERS ON)
if(KORRAL_SANITIZE)
  # These checks take the address of each SIMD temporary, which makes forces 35 times slower.
  set_source_files_properties(
    src/particles/advance.cpp src/particles/direct_sum.cpp src/particles/tree_sum.cpp src/mpi/particles_double.cpp
    src/mpi/particles_float.cpp src/spatial/clusters.cpp src/spatial/count_neighbors.cpp src/spatial/nearest.cpp
    src/spatial/neighbor_lists.cpp src/spatial/normals.cpp src/particles/pair_force.cpp src/spatial/verlet_list.cpp
    src/particles/fmm_sum_double.cpp src/particles/fmm_sum_float.cpp src/particles/solve.cpp
    PROPERTIES SKIP_PRECOMPILE_HEADERS ON
    COMPILE_OPTIONS "-O3;-fno-sanitize=null,alignment,object-size,pointer-overflow,vptr")
endif()

if(KORRAL_BUILD_IO)
  find_package(ZLIB REQUIRED)
  find_package(LZF REQUIRED)
  find_package(PNG 1.6 REQUIRED)
  enable_language(C) # FindHDF5 tries its compiler wrapper on a C program.
  find_package(HDF5 1.10.5 REQUIRED COMPONENTS C)
  add_library(
    korral_io STATIC
    src/io/bodies/bodies.cpp
    src/io/bodies/checkpoints.cpp
    src/io/bodies/density_image.cpp
    src/io/bodies/elements.cpp
    src/io/bodies/gadget_binary.cpp
    src/io/bodies/gadget_hdf5.cpp
    src/io/bodies/hdf5_attributes.cpp
    src/io/bodies/hdf5_datasets.cpp
    src/io/bodies/hdf5_file.cpp
    src/io/bodies/molecular_settings.cpp
    src/io/bodies/snapshot_header.cpp
    src/io/bodies/snapshot_reader.cpp
    src/io/bodies/snapshot_units.cpp
    src/io/bodies/snapshot_writer.cpp
    src/io/bodies/xyz_header.cpp
    src/io/bodies/xyz_reader.cpp
    src/io/bodies/xyz_writer.cpp
    src/io/cloud/ascii_records.cpp
    src/io/cloud/byte_stream.cpp
    src/io/cloud/cloud_colors.cpp
    src/io/cloud/cloud_columns.cpp
    src/io/cloud/cloud_image.cpp
    src/io/cloud/cloud_layout.cpp
    src/io/cloud/cloud_text.cpp
    src/io/cloud/cloud_writer.cpp
    src/io/cloud/clouds.cpp
    src/io/cloud/column_census.cpp
    src/io/cloud/field_names.cpp
    src/io/cloud/kitti.cpp
    src/io/cloud/las.cpp
    src/io/cloud/las_format.cpp
    src/io/cloud/las_grid.cpp
    src/io/cloud/las_opening.cpp
    src/io/cloud/las_points.cpp
    src/io/cloud/las_writer.cpp
    src/io/cloud/pcd.cpp
    src/io/cloud/pcd_header.cpp
    src/io/cloud/ply.cpp
    src/io/cloud/ply_header.cpp
    src/io/cloud/point_filter.cpp
    src/io/cloud/records.cpp
    src/io/cloud/tiles.cpp
    src/io/common/file.cpp
    src/io/common/output_file.cpp
    src/io/common/picture.cpp
    src/io/graph/counted_edges.cpp
    src/io/graph/dimacs.cpp
    src/io/graph/edge_list.cpp
    src/io/graph/edge_list_claims.cpp
    src/io/graph/edge_list_rows.cpp
    src/io/graph/edge_rows.cpp
    src/io/graph/graph_writer.cpp
    src/io/graph/graphs.cpp
    src/io/graph/matrix_market.cpp
    src/io/graph/metis.cpp
    src/io/graph/name_table.cpp
    src/io/graph/sort_names.cpp
    src/io/graph/vertex_ids.cpp
    src/io/graph/vertex_names.cpp
    src/io/text/binary_signs.cpp
    src/io/text/column_roles.cpp
    src/io/text/line_reader.cpp
    src/io/text/line_syntax.cpp
    src/io/text/row_writer.cpp
    src/io/text/table_layout.cpp
    src/io/text/table_top.cpp
    src/io/text/tables.cpp
    src/io/text/text_blocks.cpp
    src/io/text/text_cells.cpp
    src/io/text/text_table.cpp
    src/io/text/top_line.cpp)
  add_library(korral::io ALIAS korral_io)
  korral_configure_target(korral_io)
  korral_use_precompiled(standard korral_io)
  # The formats' sources use the same private names.
  set_target_properties(korral_io PROPERTIES UNITY_BUILD OFF)
  target_include_directories(korral_io PUBLIC "${include}" PRIVATE src/io)
  # It borrows Kokkos' host threads from core, but is never given to a GPU compiler.
  target_link_libraries(korral_io PUBLIC korral_headers INTERFACE $<LINK_ONLY:korral::core>
                                  PRIVATE ZLIB::ZLIB LZF::LZF PNG::PNG HDF5::HDF5)
  if(KORRAL_HAS_LASZIP)
    target_sources(korral_io PRIVATE src/io/cloud/laszip_handle.cpp src/io/cloud/laz_chunks.cpp
                                     src/io/cloud/laz_reader.cpp src/io/cloud/laz_writer.cpp)
    target_link_libraries(korral_io PRIVATE LASzip::LASzip)
  else()
    target_sources(korral_io PRIVATE src/io/cloud/laz_missing.cpp)
  endif()
endif()

if(KORRAL_HAS_MPI)
  # The part that needs no Kokkos is never given to a GPU compiler.
  add_library(korral_mpi_host STATIC src/mpi/bisection.cpp src/mpi/communicator.cpp src/mpi/curve_ranges.cpp
                                     src/mpi/messages.cpp)
  korral_configure_target(korral_mpi_host)
  target_include_directories(korral_mpi_host PUBLIC "${include}")
  target_link_libraries(korral_mpi_host PUBLIC korral_headers MPI::MPI_CXX)
  include(KorralMpi)
  korral_find_mpi_gpu_query(korral_mpi_host)

  add_library(korral_mpi STATIC src/mpi/analytics.cpp src/mpi/build_part.cpp src/mpi/domains.cpp
                                src/mpi/particles_double.cpp src/mpi/particles_float.cpp src/mpi/points.cpp)
  add_library(korral::mpi ALIAS korral_mpi)
  korral_configure_target(korral_mpi)
  korral_use_precompiled(kokkos korral_mpi)
  target_link_libraries(korral_mpi PUBLIC korral::algorithms korral_mpi_host)
endif()

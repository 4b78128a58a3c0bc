#include "fuzz/edit_snapshot.hpp"

#include <array>
#include <cstring>
#include <string>
#include <vector>

#include <hdf5.h>

namespace korral::test {
namespace {

constexpr std::array attributes{"Header/NumPart_ThisFile",
                                "Header/MassTable",
                                "Header/Time",
                                "Header/Omega0",
                                "Header/NumFilesPerSnapshot",
                                "Korral/FormatVersion",
                                "Korral/StepsTaken",
                                "Korral/StepsLeft",
                                "Korral/Integrator",
                                "Korral/Method",
                                "Korral/SinglePrecision",
                                "Korral/TimeStep",
                                "Units/UnitLength_in_cm",
                                "Units/GravityConstantInternal",
                                "Header/BoxSize",
                                "Header/NumPart_Total"};
constexpr std::array datasets{"PartType1/Coordinates",
                              "PartType1/Velocities",
                              "PartType1/Masses",
                              "PartType0/Coordinates",
                              "PartType0/Velocities",
                              "PartType0/Masses",
                              "Korral/History",
                              "Header",
                              "Korral",
                              "PartType1",
                              "PartType1/ParticleIDs",
                              "PartType0/ParticleIDs",
                              "PartType0/Density",
                              "PartType1/Mass"};

struct Edit {
  std::uint8_t target;
  std::uint8_t type;
  std::uint8_t rank;  ///< 4 removes the target.
  std::uint8_t rows;
  std::uint8_t columns;
  std::uint8_t place;  ///< Where the value goes among zeros.
  std::uint8_t chunk;
  std::uint8_t claim;  ///< From 128, a dataset grows by a power of two after it is written.
  double value;

  std::array<hsize_t, 3> shape() const { return {rows % 8U, columns % 5U, 2}; }
  hid_t stored_type() const {
    return std::array{H5T_IEEE_F64LE, H5T_IEEE_F32BE, H5T_STD_I64LE, H5T_STD_U8LE, H5T_C_S1}.at(
        type % 5);
  }
  std::vector<double> values() const {
    std::vector<double> all(64);
    all[place % 8] = value;
    return all;
  }
};

void replace_attribute(hid_t file, std::string const& path, Edit const& edit) {
  std::string const group = path.substr(0, path.find('/'));
  std::string const name = path.substr(group.size() + 1);
  H5Adelete_by_name(file, group.c_str(), name.c_str(), H5P_DEFAULT);
  if (edit.rank % 5 == 4) return;
  hid_t const space = H5Screate_simple(edit.rank % 5, edit.shape().data(), nullptr);
  hid_t const attribute = H5Acreate_by_name(file, group.c_str(), name.c_str(), edit.stored_type(),
                                            space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT);
  H5Awrite(attribute, H5T_NATIVE_DOUBLE, edit.values().data());
  for (hid_t const id : {attribute, space}) H5Idec_ref(id);
}

void replace_dataset(hid_t file, char const* path, Edit const& edit) {
  int const rank = edit.rank % 5;
  H5Ldelete(file, path, H5P_DEFAULT);
  if (rank == 4) return;
  auto shape = edit.shape();
  auto const most = std::array{H5S_UNLIMITED, shape[1], shape[2]};
  hid_t const space = H5Screate_simple(rank, shape.data(), edit.chunk > 0 ? most.data() : nullptr);
  hid_t const creation = H5Pcreate(H5P_DATASET_CREATE);
  if (edit.chunk > 0) H5Pset_chunk(creation, rank, std::array<hsize_t, 3>{edit.chunk, 1, 1}.data());
  hid_t const link = H5Pcreate(H5P_LINK_CREATE);
  H5Pset_create_intermediate_group(link, 1);
  hid_t const dataset =
      H5Dcreate2(file, path, edit.stored_type(), space, link, creation, H5P_DEFAULT);
  H5Dwrite(dataset, H5T_NATIVE_DOUBLE, H5S_ALL, H5S_ALL, H5P_DEFAULT, edit.values().data());
  shape[0] <<= edit.claim % 56;
  if (edit.claim >= 128) H5Dset_extent(dataset, shape.data());
  for (hid_t const id : {dataset, link, creation, space}) H5Idec_ref(id);
}

}  // namespace

/// An edit that HDF5 refuses is simply not made.
void edit_snapshot(std::filesystem::path const& path, std::string_view edits) {
  H5E_BEGIN_TRY {
    hid_t const file = H5Fopen(path.c_str(), H5F_ACC_RDWR, H5P_DEFAULT);
    for (edits = edits.substr(0, 8 * sizeof(Edit)); edits.size() >= sizeof(Edit);
         edits.remove_prefix(sizeof(Edit))) {
      Edit edit{};
      std::memcpy(&edit, edits.data(), sizeof(Edit));
      std::size_t const target = edit.target % (attributes.size() + datasets.size());
      if (target < attributes.size()) {
        replace_attribute(file, attributes.at(target), edit);
      } else {
        replace_dataset(file, datasets.at(target - attributes.size()), edit);
      }
    }
    H5Fclose(file);
  }
  H5E_END_TRY
}

}  // namespace korral::test

"""Writes small snapshots with h5py, in the layouts of Gadget-4, AREPO and SWIFT."""
import h5py
import numpy

KILOPARSEC = 3.085678e21
UNITS = dict(UnitLength_in_cm=KILOPARSEC, UnitMass_in_g=1.989e43, UnitVelocity_in_cm_per_s=1e5)
COSMOLOGY = dict(Omega0=0.3, OmegaLambda=0.7, HubbleParam=0.7)
COUNTS = [40, 50, 0, 0, 0, 3]


def add_particles(file, part, gas, scaling, black_hole_masses="Masses"):
    """`scaling` gives the attributes for powers of length, mass and velocity."""
    draw = numpy.random.default_rng(part)
    for kind, count in enumerate(COUNTS):
        if count == 0:
            continue
        group = file.create_group(f"PartType{kind}")
        for name, values, powers in [
                ("Coordinates", draw.uniform(1, 9, (count, 3)), (1, 0, 0)),
                ("Velocities", draw.normal(size=(count, 3)), (0, 0, 1)),
                (black_hole_masses if kind == 5 else "Masses", draw.uniform(1, 2, count),
                 (0, 1, 0)),
                ("ParticleIDs", draw.permutation(count) + 2**60 + 1000 * kind + 100 * part,
                 (0, 0, 0)),
                *[(name, draw.uniform(1, 2, count), powers) for name, powers in gas if kind == 0]]:
            group.create_dataset(name, data=values).attrs.update(scaling(*powers))


def header(files, **more):
    return dict(NumPart_ThisFile=COUNTS, NumPart_Total=[files * count for count in COUNTS],
                NumPart_Total_HighWord=[0] * 6, MassTable=[0.0] * 6, **more)


def gadget(path, part=0, files=1, comoving=False, arepo=False):
    units = dict(UNITS, UnitLength_in_cm=1000 * KILOPARSEC) if arepo else UNITS
    cosmology = COSMOLOGY if comoving else dict(Omega0=0.0, OmegaLambda=0.0, HubbleParam=1.0)

    def scaling(length, mass, velocity):
        factors = numpy.power(list(units.values()), [length, mass, velocity])
        return dict(length_scaling=length, mass_scaling=mass, velocity_scaling=velocity,
                    a_scaling=comoving * (length + velocity / 2),
                    h_scaling=comoving * -(length + mass), to_cgs=factors.prod())

    with h5py.File(path, "w") as file:
        file.create_group("Header").attrs.update(
            header(files, NumFilesPerSnapshot=files, BoxSize=10.0, Time=0.25,
                   Redshift=3.0 * comoving), **(dict(**units, **cosmology) if arepo else {}))
        file.create_group("Parameters").attrs.update(
            **units, **cosmology, ComovingIntegrationOn=int(comoving), NumFilesPerSnapshot=files)
        file.create_group("Config").attrs["VORONOI" if arepo else "SELFGRAVITY"] = numpy.bytes_("")
        add_particles(file, part, [("Density", (-3, 1, 0))]
                      + [("SmoothingLength", (1, 0, 0))] * (not arepo), scaling)
    return path


def swift(path, part=0, files=1):
    def scaling(length, mass, velocity):
        return {"U_L exponent": [length + velocity], "U_M exponent": [mass],
                "U_t exponent": [-velocity], "a-scale exponent": [length], "h-scale exponent": [0]}

    groups = {
        "Header": header(files, NumFilesPerSnapshot=[files], BoxSize=[10.0] * 3, Time=[0.002],
                         Redshift=[3.0], Dimension=[3], Code=numpy.bytes_("SWIFT")),
        "Units": {"Unit length in cgs (U_L)": [1000 * KILOPARSEC],
                  "Unit mass in cgs (U_M)": [1.989e43],
                  "Unit time in cgs (U_t)": [KILOPARSEC / 100],
                  "Unit temperature in cgs (U_T)": [1.0]},
        "Cosmology": {"Cosmological run": [1], "Scale-factor": [0.25], "h": [0.7],
                      "Omega_m": [0.3], "Omega_lambda": [0.7], "Omega_b": [0.05],
                      "Omega_cdm": [0.25], "Omega_nu_0": [0.0]},
        "Parameters": {name: numpy.bytes_(value) for name, value in {
            "InitialConditions:periodic": "1", "Cosmology:Omega_lambda": "0.7",
            "Cosmology:Omega_m": "0.3", "Cosmology:h": "0.7"}.items()},
        "Policy": {"cosmological integration": [1]},
        "HydroScheme": {"Scheme": numpy.bytes_("SPHENIX")},
        "SubgridScheme": {}}
    groups["InternalCodeUnits"] = groups["Units"]
    with h5py.File(path, "w") as file:
        for name, attributes in groups.items():
            file.create_group(name).attrs.update(attributes)
        add_particles(file, part, [("Densities", (-3, 1, 0)), ("SmoothingLengths", (1, 0, 0))],
                      scaling, "DynamicalMasses")
    return path

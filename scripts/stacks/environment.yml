# Everything but a C compiler and make, without root: docs/install.md
name: miniscf
channels:
  - conda-forge
  - nodefaults
dependencies:
  - openmpi=5
  - scalapack
  - elpa=*=mpi_openmpi*
  - openblas
  - libblas=*=*openblas
  - jansson
  - libhwloc
  - pkg-config
  - cmocka

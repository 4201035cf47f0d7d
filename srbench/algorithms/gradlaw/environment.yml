channels:
  - conda-forge
dependencies:
  - python>=3.10
  - pip
  - git
  - rust>=1.100
  - cxx-compiler

# For conda, micromamba and Binder. The packages are those of requirements.txt.
name: hidden-causes
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.12
  - pip
  - pip:
      - -r requirements.txt
      - .

# The real libraries that `make test-python` tests against.
channels:
  - conda-forge
dependencies:
  - python>=3.12
  - pip
  - pytest
  - numpy
  - scipy
  - scikit-learn
  - statsmodels
  - pandas
  - pyarrow
  - openpyxl
  - odfpy
  - xlrd
  - xlwt
  - tabulate
  - h5py
  - safetensors
  - ml_dtypes
  - mpmath
  - pytorch-cpu
  - jax
  - r-base
  - r-e1071
  - libsvm
  - octave

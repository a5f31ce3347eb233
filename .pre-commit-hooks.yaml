# Set `files` to the kernels of your project: a file without one is an error.
- id: tirsched-check
  name: tirsched check
  description: Find races, accesses out of bounds and wrong declarations in TensorIR
  entry: tirsched check
  language: python
  types: [python]
- id: tirsched-fmt
  name: tirsched fmt
  description: Reprint TensorIR as TVM would
  entry: tirsched fmt --in-place
  language: python
  types: [python]

authors:
  - FILL IN # the submitter's name
email: FILL IN # the submitter's address
name: gradlaw
description: |
  Symbolic regression by gradient descent. Thousands of small networks with trained exponents are
  grown where the gradient points and fitted by batched Levenberg-Marquardt. The best are simplified
  in an e-graph, their constants are rounded, and description length chooses one.
url: FILL IN # the public repository, which install.sh needs too

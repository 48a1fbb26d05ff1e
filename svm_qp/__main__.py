"""`python -m svm_qp` is `svm-qp`."""

from svm_qp.cli import main

if __name__ == "__main__":
    main()

"""Veduta beside its peers, in one run: `python -m benchmarks --help`.

The peers need Linux and, from a clone:

    pip install -e ".[bench]"
    micromamba create -p PREFIX -c conda-forge mesalib libegl libgl embree
    apt install libusb-1.0-0  # Open3D loads it
    export VEDUTA_MESA=PREFIX

`pyrender_peer.py` says how to add pyrender.
"""

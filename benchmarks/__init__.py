"""Veduta beside its peers, in one run: `python -m benchmarks --help`.

The peers need Linux and, from a clone:

    pip install -e ".[bench]"
    micromamba create -p PREFIX -c conda-forge mesalib libegl libgl embree
    apt install libusb-1.0-0  # Open3D loads it
    export VEDUTA_MESA=PREFIX

The path tracer's peers also need:

    apt install libllvm19 libxi6 libxkbcommon0 libsm6 libxxf86vm1
    export DRJIT_LIBLLVM_PATH=/usr/lib/x86_64-linux-gnu/libLLVM-19.so
    python -m venv BLENDER && BLENDER/bin/pip install bpy  # it pins an old NumPy
    export VEDUTA_BLENDER=BLENDER/bin/python

`pyrender_peer.py` says how to add pyrender.
"""

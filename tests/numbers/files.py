"""Files as NumPy and the standard library save them."""

import io
import wave

import numpy as np


def npy(array, **options):
    stream = io.BytesIO()
    np.save(stream, array, **options)
    return stream.getvalue()


def savetxt(array, **options):
    stream = io.BytesIO()
    np.savetxt(stream, array, **options)
    return stream.getvalue()


def wav(frames, width=2):
    """`frames` has a tuple of samples for each instant."""
    stream = io.BytesIO()
    with wave.open(stream, "wb") as sound:
        sound.setparams((len(frames[0]), width, 8000, 0, "NONE", ""))
        sound.writeframes(b"".join(x.to_bytes(width, "little", signed=width > 1) for f in frames for x in f))
    return stream.getvalue()


def normals(count=500):
    return np.random.default_rng(7).normal(size=count)

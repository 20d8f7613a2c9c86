"""An image pipeline: removes a photograph's noise, finds its edges, and keeps the long ones.

Usage: photo.py RESULT.png [PHOTOGRAPH]. By default it takes the portrait of Grace Hopper, by the
United States Navy, that comes with Matplotlib.
"""

import sys

from matplotlib import cbook, image

import claret as cr
from claret.scipy import ndimage


@cr.compile
def find_edges(photo: cr.Array) -> cr.Array:
    grey = cr.atleast_3d(photo)[..., :3].mean(axis=-1, dtype="float32")
    smooth = ndimage.gaussian_filter(ndimage.median_filter(grey, 3), 1.5)
    slope = cr.hypot(ndimage.sobel(smooth, 0), ndimage.sobel(smooth, 1))
    return ndimage.binary_closing(slope > 3 * slope.mean())


result, *given = sys.argv[1:] or sys.exit(__doc__)
photo = cr.asarray(image.imread(given[0] if given else cbook.get_sample_data("grace_hopper.jpg")))
labels, count = ndimage.label(find_edges(photo))
is_long = cr.bincount(labels.ravel()) >= 200
is_long[0] = False
image.imsave(result, is_long[labels].get(), cmap="gray_r")
print(f"edges: {count}, long ones: {int(is_long.sum())}")

"""Functions of scipy.ndimage, for images of any rank. They fuse with the code around them.

An `output` is a dtype or an array to fill, which may be the input. Footprints, structures and the
numbers of a transform are read on the host.
"""

from ._filters import convolve, convolve1d, correlate, correlate1d, gaussian_filter, gaussian_filter1d, laplace, maximum_filter, maximum_filter1d, median_filter, minimum_filter, minimum_filter1d, percentile_filter, prewitt, rank_filter, sobel, uniform_filter, uniform_filter1d
from ._morphology import binary_closing, binary_dilation, binary_erosion, binary_fill_holes, binary_opening, generate_binary_structure, grey_closing, grey_dilation, grey_erosion, grey_opening
from ._regions import center_of_mass, label, mean, sum, sum_labels
from ._resampling import affine_transform, map_coordinates, rotate, shift, zoom

__all__ = ["affine_transform", "binary_closing", "binary_dilation", "binary_erosion", "binary_fill_holes", "binary_opening", "center_of_mass", "convolve", "convolve1d", "correlate", "correlate1d", "gaussian_filter", "gaussian_filter1d", "generate_binary_structure", "grey_closing", "grey_dilation", "grey_erosion", "grey_opening", "label", "laplace", "map_coordinates", "maximum_filter", "maximum_filter1d", "mean", "median_filter", "minimum_filter", "minimum_filter1d", "percentile_filter", "prewitt", "rank_filter", "rotate", "shift", "sobel", "sum", "sum_labels", "uniform_filter", "uniform_filter1d", "zoom"]

"""Images and samplers, for the user's own kernels."""

import numpy as np
import pytest

import claret as cr

SOURCE = """
kernel void halve(read_only image2d_t from, sampler_t sampler, write_only image2d_t to) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, convert_float2(2 * at + 1)));
}
"""


@pytest.fixture(scope="module")
def halve():
    try:
        cr.Image(cr.zeros(1, cr.float32))
    except ValueError as error:
        pytest.skip(str(error))
    return cr.Program(SOURCE).kernel("halve")


@pytest.mark.usefixtures("halve")
def test_generated_views_come_back(request):
    random = np.random.default_rng(request.config.option.seed)
    for _ in range(60):
        dimensions = int(random.integers(1, 4))
        shape = (*random.integers(2, 8, dimensions), *random.integers(1, 5, random.integers(2)))
        dtype = random.choice(["i1", "i2", "i4", "u1", "u2", "u4", "f2", "f4"])
        host = random.integers(-100, 100, shape[::-1]).astype(dtype)
        key = slice(int(random.integers(2)), None, int(random.choice([1, 2])))
        pixels = cr.asarray(host).T[key] if random.integers(2) else cr.asarray(host.T.copy())[key]
        image = cr.Image(pixels, dimensions=dimensions)
        assert (image.shape, image.dtype) == (pixels.shape, pixels.dtype)
        assert image.extents == pixels.shape[:dimensions][::-1]
        np.testing.assert_array_equal(image.to_array().get(), host.T[key], strict=True)


def test_a_kernel_filters_a_photo(halve):
    host = np.random.default_rng(0).integers(0, 64, (6, 8, 3), np.uint8) * 4
    small = cr.Image(cr.empty((3, 4, 3), cr.uint8), normalized=True)
    halve(small.extents, cr.Image(host, normalized=True), cr.Sampler("linear"), small)
    assert (small.channels, small.is_normalized) == (3, True)
    np.testing.assert_array_equal(small.to_array().get(), host.reshape(3, 2, 4, 2, 3).mean((1, 3)))
    assert [each.space for each in halve.parameters] == ["image", "sampler", "image"]


def test_a_compiled_function_runs_each_launch(halve):
    small = cr.Image(cr.zeros((1, 1), cr.float32))

    @cr.compile
    def mean(a):
        halve((1, 1), cr.Image(a), cr.Sampler("linear"), small)
        return small.to_array()

    with pytest.warns(RuntimeWarning, match="plain code"):
        means = [mean(cr.arange(k, k + 4, dtype="f4").reshape(2, 2)).item() for k in range(3)]
    assert means == [1.5, 2.5, 3.5]


def test_handles_are_adopted(halve):
    queue, large = cr.default_queue(), cr.Image(cr.full((2, 2), 3, cr.float32))
    small = cr.Image(cr.zeros((1, 1), cr.float32))
    kernel = cr.opencl.adopt_kernel(queue, cr.opencl.handle(halve))
    kernel.task(cr.opencl.adopt_image(queue, cr.opencl.handle(large)), cr.Sampler(), small)
    assert small.to_array().tolist() == [[3]]


def test_a_sampler_names_its_choices():
    sampler = cr.Sampler("linear", "repeat", normalized_coordinates=True)
    assert (sampler.filter, sampler.address) == ("linear", "repeat")
    with pytest.raises(ValueError, match="clamp_to_edge"):
        cr.Sampler(address="wrap")

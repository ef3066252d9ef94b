"""What tells DICOM frames apart, and what their values mean."""

import random

import numpy as np
import pytest
from dicom_writer import dataset, frame_groups, item, save, write_series
from program import assert_voxels, blob, covered, draw, info, noise

DIRECTIONS = [[0, 0, 0], [0, 1, 0], [1, 0, 0]]

# The tags of frame t in a classic file, and its functional groups in an enhanced one.
CLASSIC = {
    "echo": lambda t: {"EchoTime": 5 + 10 * t},
    "inversion": lambda t: {"InversionTime": 100 + 400 * t},
    "trigger": lambda t: {"TriggerTime": 40 * t},
    "temporal": lambda t: {"TemporalPositionIdentifier": t + 1},
    "clock": lambda t: {"AcquisitionTime": f"12{5 * t:02}00"},
    "component": lambda t: {"ImageType": ["ORIGINAL", "PRIMARY", "MPR"[t]]},
    "diffusion": lambda t: {
        "DiffusionBValue": 1000.0 * (t > 0),
        "DiffusionGradientOrientation": DIRECTIONS[t],
    },
}
ENHANCED = {
    "index": lambda t: {"FrameContentSequence": item(DimensionIndexValues=[1, t + 1])},
    "echo": lambda t: {"MREchoSequence": item(EffectiveEchoTime=5.0 + t)},
    "trigger": lambda t: {
        "CardiacSynchronizationSequence": item(NominalCardiacTriggerDelayTime=40.0 * t)
    },
    "component": lambda t: {
        "MRImageFrameTypeSequence": item(ComplexImageComponent=["MAGNITUDE", "PHASE", "REAL"][t])
    },
    "diffusion": lambda t: {
        "MRDiffusionSequence": item(
            DiffusionBValue=1000.0 * (t > 0),
            DiffusionGradientDirectionSequence=item(DiffusionGradientOrientation=DIRECTIONS[t]),
        )
    },
}


def shuffled_images(seed):
    chance = random.Random(seed)
    values = noise(chance.randint(2, 3), 1, chance.randint(2, 6), 4, 5, seed=seed)
    places = list(np.ndindex(len(values), values.shape[2]))
    chance.shuffle(places)
    return values, places, chance.sample(range(1, 999), len(places))


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("key", CLASSIC)
def test_frames_hold_whatever_the_order_of_files_and_instance_numbers(key, seed):
    values, places, numbers = shuffled_images(seed)
    for name, ((t, z), number) in enumerate(zip(places, numbers, strict=True)):
        tags = {"ImagePositionPatient": [0, 0, z], "InstanceNumber": number} | CLASSIC[key](t)
        save(f"s/{name}.dcm", dataset(values[t, 0, z], **tags))
    assert_voxels("s", values)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("key", ENHANCED)
def test_frames_hold_whatever_their_order_in_an_enhanced_file(key, seed):
    values, places, _ = shuffled_images(seed)
    groups = [frame_groups(z, **ENHANCED[key](t)) for t, z in places]
    pixels = np.array([values[t, 0, z] for t, z in places])
    save("s/a.dcm", dataset(pixels, PerFrameFunctionalGroupsSequence=groups))
    assert_voxels("s", values)


def test_instance_numbers_decide_last():
    values, places, _ = shuffled_images(5)
    for name, (t, z) in enumerate(places):
        tags = {"ImagePositionPatient": [0, 0, z], "InstanceNumber": 10 * t + z}
        save(f"s/{name}.dcm", dataset(values[t, 0, z], **tags))
    assert_voxels("s", values)


def test_gated_nuclear_medicine_goes_by_its_vectors():
    values = noise(3, 1, 4, 5, 6)
    slots, slices = np.indices((3, 4)).reshape(2, -1) + 1
    tags = {"TimeSlotVector": slots.tolist(), "SliceVector": slices.tolist(), "Modality": "NM"}
    pixels = values.reshape(12, 5, 6)
    save("s/a.dcm", dataset(pixels, ImagePositionPatient=[0, 0, 0], SpacingBetweenSlices=2, **tags))
    assert assert_voxels("s", values, np.diag([1, 1, 2, 1]))["content"] == "pet"


def test_missing_slices_stay_empty():
    values = noise(9, 4, 5)
    write_series("s", values, [0, 1, 2, 6, 7, 8])
    expected = values.astype(float)
    expected[3:6] = np.nan
    assert_voxels("s", expected, np.eye(4))


def test_labels_are_not_invented_between_frames():
    values = np.zeros((8, 4, 6), np.uint8)
    values[:2, 1], values[7, 2] = 1, 8
    groups = [frame_groups(z) for z in (0, 1, 7)]
    tags = {"Modality": "SEG", "SegmentationType": "LABELMAP"}
    save("s/a.dcm", dataset(values[[0, 1, 7]], PerFrameFunctionalGroupsSequence=groups, **tags))
    assert assert_voxels("s", values)["content"] == "labels"


def test_calibrations_apply():
    values = noise(3, 4, 5)
    tags = {"Modality": "RTDOSE", "DoseUnits": "GY", "RescaleSlope": 1, "RescaleIntercept": 0}
    write_series("dose", values, DoseGridScaling=0.01, **tags)
    found = assert_voxels("dose", values * 0.01)
    assert (found["content"], found["value_units"]) == ("dose", ["Gy"])

    mapping = item(RealWorldValueSlope=0.5, RealWorldValueIntercept=-3.0, LUTLabel="ADC")
    write_series("mapped", values, RealWorldValueMappingSequence=mapping)
    assert assert_voxels("mapped", values * 0.5 - 3)["channel_names"] == ["ADC"]

    table = item()
    table[0].add_new("LUTDescriptor", "US", [200, 10, 16])
    table[0].add_new("LUTData", "US", [i * i for i in range(200)])
    write_series("table", values, ModalityLUTSequence=table)
    assert_voxels("table", np.clip(values.astype(int) - 10, 0, 199) ** 2)


def test_padding_is_missing_unless_the_user_says_otherwise():
    values = noise(3, 4, 6, dtype=np.int16)
    values[:, 0] = -2000
    for z, image in enumerate(values):
        data = dataset(image, ImagePositionPatient=[0, 0, z], RescaleIntercept=-1024, Modality="CT")
        data.add_new("PixelPaddingValue", "SS", -2000)
        save(f"s/{z}.dcm", data)
    assert_voxels("s", np.where(values == -2000, np.nan, values - 1024))
    assert_voxels(["s", "--missing", "none"], values - 1024)


def test_where_low_values_are_bright_the_picture_is_the_same():
    values = (1000 * blob()).astype(np.uint16)
    write_series("two", values)
    write_series("one", 1000 - values, PhotometricInterpretation="MONOCHROME1")
    for mode in "composite", "mip":
        expected = draw("two", "--mode", mode)
        assert covered(expected) > 0.02
        assert abs(draw("one", "--mode", mode) - expected).mean() < 0.3


def test_a_length_needs_a_spacing():
    write_series("s", noise(3, 4, 5), PixelSpacing=None)
    assert info("s")["unit"] is None
    region = item(
        PhysicalUnitsXDirection=3,
        PhysicalUnitsYDirection=3,
        PhysicalDeltaX=0.02,
        PhysicalDeltaY=0.03,
    )
    tags = {"PixelSpacing": None, "ImageOrientationPatient": None, "FrameTime": 40}
    save("us/a.dcm", dataset(noise(3, 4, 5), SequenceOfUltrasoundRegions=region, **tags))
    found = info("us")
    assert (found["unit"], found["orientation"]) == ("mm", "pictures")
    assert found["spacing"][:2] + found["frame_times"] == pytest.approx([0.2, 0.3, 0, 0.04, 0.08])

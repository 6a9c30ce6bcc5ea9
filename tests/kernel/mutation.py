"""Ways to damage the JSON of a certificate."""

JUNK = [
    *(None, True, 0, 3, -1, 0.5, "", "0", "-7/3", "real", "fun", [], [[]], ["pi"], ["true"], {}),
    *({"term": 0}, {"step": 0}, {"text": "{0}"}, {"set": ["1"]}, {"range": ["0", "2", "0"]}),
    {"term": ["bound", 0, "integer"]},
    {"term": ["fun", "real", ["false"]]},
]


def places(value):
    """Each (list or object, key) that holds a part of this JSON value."""
    if isinstance(value, list | dict):
        for key in list(value if isinstance(value, dict) else range(len(value))):
            yield value, key
            yield from places(value[key])

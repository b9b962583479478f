from hypothesis import strategies as st

awkward_text = st.text() | st.lists(
    st.sampled_from(['"', "\\", "\n", "\r", "\0", "{{", "%}", ",", ":", "é", "😀", "u0022", " "])
).map("".join)
scalars = (
    st.none()
    | st.booleans()
    | st.integers()
    | st.integers(min_value=2**64)
    | st.floats(allow_nan=False, allow_infinity=False)
    | awkward_text
)
keys = st.sampled_from("abc")
json_values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(keys, inner), max_leaves=10
)
json_objects = st.dictionaries(keys, json_values)

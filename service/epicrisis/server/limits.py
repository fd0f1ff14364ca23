"""What one process takes on. docs/deployment.md states each."""

MAX_MESSAGE_BYTES = 16 * 2**20
MAX_INPUT_BYTES = 4 * 2**20  # holds the longest series; nothing else runs while they are parsed
MAX_REFERENCE = 1_000  # characters
MAX_BATCH = 100  # keeps a reply under the 4 MB that clients accept by default
MAX_CALLS = 256  # that are being decided, or waiting to be
MAX_PATIENTS = 4_000  # in those calls together
MAX_BYTES = 4 * MAX_MESSAGE_BYTES  # likewise
MAX_STREAMS = 1_000  # open, for one caller and one method
MAX_FEEDBACK = 100  # items in one CDS Hooks call
MAX_SIGNED_SECONDS = 3_600  # how long a JWT may have left, since its `jti` is remembered until then
MAX_SIGNED_CALLS = 500_000  # unexpired JWTs

# Seconds after SIGTERM. A stream may never end by itself, so it is not waited for as long.
CALL_GRACE = 20
STREAM_GRACE = 3

"""The errors that cross layers. An error's type decides what happens next."""


class UserError(Exception):
    """Something that the user can mend. The message names the cause and the place."""


class TryAgain(Exception):
    """A passing fault: the work stays waiting and is retried later."""


class JobError(Exception):
    """This job cannot be processed; the others go on."""


class StopSync(Exception):
    """Nothing will work until the user acts. The message says how."""

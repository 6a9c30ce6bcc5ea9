"""Options that several commands share, and the refusal of two values for one option."""

import inspect
from collections.abc import Callable
from copy import copy
from typing import Any

from typer.core import TyperCommand, TyperOption

from symbolic.core.errors import BadInput


class SingleValued(TyperCommand):
    """A command whose options take one value each, unless they are declared as lists."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        listing = copy(self)
        listing.params = list(map(copy, self.params))
        options = (each for each in listing.params if isinstance(each, TyperOption))
        single = [each for each in options if not (each.multiple or each.is_flag)]
        for option in single:
            option.multiple = True
        given, _, _ = listing.make_parser(ctx).parse_args(list(args))
        for option in single:
            if len(values := dict.fromkeys(given.get(option.name or "", ()))) > 1:
                cause = f"`{self.name}` takes one `{option.opts[0]}`, but got {', '.join(values)}"
                raise BadInput(cause, "Keep one of them.")
        return super().parse_args(ctx, args)


def with_options(
    wrapper: Callable[..., None], command: Callable[..., None], **options: Any
) -> Callable[..., None]:
    """`wrapper`, which Typer now takes to have the options of `command` and these."""
    added = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=each)
        for name, each in options.items()
    ]
    signature = inspect.signature(command)
    vars(wrapper)["__signature__"] = signature.replace(
        parameters=[*signature.parameters.values(), *added]
    )
    wrapper.__annotations__ = {**command.__annotations__, **options}
    return wrapper

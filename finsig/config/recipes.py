from typing import Literal

RecipeName = Literal["default", "paper"]

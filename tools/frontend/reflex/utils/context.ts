// Stands in for the module that Reflex generates, in the type check and the unit tests.
import { createContext } from "react";

export const ColorModeContext = createContext<{ resolvedColorMode: "light" | "dark" }>({ resolvedColorMode: "light" });

"""The bundled games and the theorems about them."""

"""The sections of a report, each made from the objects that were computed and checked."""

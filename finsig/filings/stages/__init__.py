"""From files of annual reports to signals."""

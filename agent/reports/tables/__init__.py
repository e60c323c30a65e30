"""Rows of cells that know their proof, for the page, the workbook and CSV alike."""

"""An analysis in words, tables and figures. Pages, text and downloads all show one `Report`."""

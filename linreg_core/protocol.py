"""Constants shared by a lesson's kernel and the site builder."""

# The environment variable that a site build sets to the kernel's output directory for images.
FRAMES_VARIABLE = "LINREG_FRAMES"

# The MIME type of the cell output that describes those images:
#   {"sizes": [[width, height] per panel], "frames": [{"images": [file names], "caption"}]}
# An explorer adds "name" and "sliders". In "frames", its last slider varies fastest.
PICTURE_MIME = "application/vnd.linreg.picture+json"

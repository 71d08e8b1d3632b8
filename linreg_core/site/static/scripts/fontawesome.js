// Replaces the theme's 1.5 MB script. The icon font already provides every icon in use.

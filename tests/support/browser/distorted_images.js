// Return the visible images under `root` whose rendered and natural aspect ratios differ by over 1%.
(root) =>
  [...root.querySelectorAll("img")].flatMap((image) => {
    const style = getComputedStyle(image);
    // Every other `object-fit` preserves the aspect ratio.
    if (!image.checkVisibility() || style.objectFit !== "fill") return [];
    const measureInset = (...sides) =>
      sides
        .flatMap((side) => [style[`padding${side}`], style[`border${side}Width`]])
        .reduce((total, length) => total + parseFloat(length), 0);
    const box = image.getBoundingClientRect();
    const width = box.width - measureInset("Left", "Right");
    const height = box.height - measureInset("Top", "Bottom");
    const stretch = width / height / (image.naturalWidth / image.naturalHeight);
    if (Math.abs(stretch - 1) <= 0.01) return [];
    return [
      `${image.naturalWidth} x ${image.naturalHeight} drawn at ` +
        `${width.toFixed()} x ${height.toFixed()}: ${image.alt.slice(0, 40)}`,
    ];
  })

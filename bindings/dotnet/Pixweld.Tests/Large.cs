namespace Pixweld.Tests;

/// <summary>Checks a frame so large that a GPU takes it in bands, and the CPU on several threads.</summary>
internal sealed class Large : Checks
{
    public void AFullHdFrameGivesTheCommandsBytesFromAnyMemory()
    {
        const string Steps = "median(3) | sobel()";
        using var pipeline = new Pipeline(Steps);
        var packed = new ImageLayout(1920, 1080);
        byte[] source = Noise(packed);
        byte[] expected = Command.Result(Steps, source, packed);
        foreach (int stride in (int[])[0, 8192, -8192])
        {
            ImageLayout layout = packed with { Stride = stride };
            byte[] array = Strided(source, layout);
            using var input = new PageLockedImage(layout);
            using var output = new PageLockedImage(layout);
            input.Access<byte>(pixels => array.CopyTo(pixels));
            output.Access<byte>(pixels => pixels.Fill(Padding));

            pipeline.Run(input, output, Device);
            pipeline.Run(new(array, layout), new(array, layout), Device);
            RequireSame(array, Strided(expected, layout), layout);
            output.Access<byte>(pixels => RequireSame(pixels, array, layout));
        }
    }
}

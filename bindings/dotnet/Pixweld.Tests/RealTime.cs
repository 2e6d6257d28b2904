namespace Pixweld.Tests;

/// <summary>
/// Checks page-locked images and timing, with one step because an emulated GPU compiles slowly.
/// </summary>
internal sealed class RealTime : Checks
{
    private const string Steps = "exposure(1.5)";

    // Large enough that copying it takes at least one tick of a TimeSpan.
    private static readonly ImageLayout Layout = new(64, 1000);

    private readonly byte[] source = Noise(Layout);

    public void ImagesArePageLockedWhereThereIsAGpu()
    {
        using var image = new PageLockedImage(Layout);
        using var ordinary = new PageLockedImage(Layout, gpu: 99);
        Require(image.IsPageLocked == Engine.GpuName() is not null);
        Engine.ReleaseGpuMemory(); // The image must survive this.
        Require(image.IsPageLocked || !OnGpu);
        Require(!ordinary.IsPageLocked);
    }

    public void AnImageBeginsAsZeros()
    {
        for (int round = 0; round < 3; round++)
        {
            using var image = new PageLockedImage(Layout);
            image.Access<uint>(pixels =>
            {
                Require(pixels.Length == 64 * 1000 && !pixels.ContainsAnyExcept(0u));
                pixels.Fill(1);
            });
        }
    }

    public void ImagesGiveTheCommandsBytesAtAnyStride()
    {
        using var pipeline = new Pipeline(Steps);
        byte[] expected = Command.Result(Steps, source, Layout);
        foreach (int stride in (int[])[0, 512, -512])
        {
            ImageLayout layout = Layout with { Stride = stride };
            using var image = new PageLockedImage(layout);
            image.Access<byte>(pixels => Strided(source, layout).CopyTo(pixels));
            byte[] target = Blank(source.Length);
            pipeline.Run(image, new(target, Layout), Device);
            RequireSame(target, expected, layout);
            pipeline.Run(image, image, Device);
            image.Access<byte>(pixels => RequireSame(pixels, Strided(expected, layout), layout));
        }
    }

    public void ATimedCallHasItsStages()
    {
        using var pipeline = new Pipeline(Steps);
        using var image = new PageLockedImage(Layout);
        Timing timing = pipeline.RunTimed(new(source, Layout), image, Device);
        image.Access<byte>(pixels => RequireSame(pixels, Command.Result(Steps, source, Layout)));
        Require(timing.Kernel > TimeSpan.Zero);
        Require(timing.Upload > TimeSpan.Zero == OnGpu);
        Require(timing.Download > TimeSpan.Zero == OnGpu);
    }

    public void AFrameAllocatesNothing()
    {
        using var pipeline = new Pipeline(Steps);
        using var image = new PageLockedImage(Layout);
        long AllocatedByFrame()
        {
            long before = GC.GetAllocatedBytesForCurrentThread();
            image.Access(source.AsSpan(), static (Span<byte> pixels, Span<byte> from) => from.CopyTo(pixels));
            pipeline.Run(image, image, Device);
            pipeline.RunTimed(new(source, Layout with { Stride = -256 }), image, Device);
            return GC.GetAllocatedBytesForCurrentThread() - before;
        }

        AllocatedByFrame();
        Require(AllocatedByFrame() == 0);
    }
}

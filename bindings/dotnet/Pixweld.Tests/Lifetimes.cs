using System.Runtime.CompilerServices;

namespace Pixweld.Tests;

/// <summary>Checks that disposed objects throw, and that memory in use stays alive.</summary>
internal sealed class Lifetimes : Checks
{
    // So large that the allocator unmaps it when it is freed, and a late access would crash.
    private static readonly ImageLayout Unmapped = new(4096, 2100);

    public void ADisposedPipeline()
    {
        using var image = new PageLockedImage(Small);
        var pipeline = new Pipeline("invert()");
        pipeline.Dispose();
        pipeline.Dispose();
        RequireThrows<ObjectDisposedException>(() => pipeline.Run(image, image, Device), "Pipeline");
        RequireThrows<ObjectDisposedException>(() => pipeline.RunTimed(image, image, Device), "Pipeline");
        RequireThrows<ObjectDisposedException>(() => pipeline.GetOutputSize(Small), "Pipeline");
        RequireThrows<ObjectDisposedException>(() => pipeline.RunFiles(["in"], "out"), "Pipeline");
    }

    public void ADisposedImageAndTheViewsMadeFromIt()
    {
        using var pipeline = new Pipeline("invert()");
        using var other = new PageLockedImage(Small);
        var image = new PageLockedImage(Small);
        void RunOnStaleView()
        {
            ImageSpan view = image;
            image.Dispose();
            pipeline.Run(other, view, Device);
        }

        RequireThrows<ObjectDisposedException>(RunOnStaleView, "PageLockedImage");
        image.Dispose();
        RequireThrows<ObjectDisposedException>(() => pipeline.Run(image, other, Device), "PageLockedImage");
        RequireThrows<ObjectDisposedException>(() => image.Access<byte>(_ => { }), "PageLockedImage");
    }

    public void LentMemoryOutlivesDispose()
    {
        var image = new PageLockedImage(Unmapped);
        image.Access<byte>(pixels =>
        {
            pixels.Fill(7);
            image.Dispose();
            using var next = new PageLockedImage(Unmapped);
            Require(!pixels.ContainsAnyExcept((byte)7));
            RequireThrows<ObjectDisposedException>(() => image.Access<byte>(_ => { }), "PageLockedImage");
        });
    }

    public void AViewKeepsItsImageFromBeingFinalized()
    {
        ImageSpan view = ViewOfForgottenImage();
        GC.Collect();
        GC.WaitForPendingFinalizers();
        using var pipeline = new Pipeline("invert()");
        uint[] target = new uint[Unmapped.Width * Unmapped.Height];
        pipeline.Run(view, new(target, Unmapped), Device);
        Require(!target.ContainsAnyExcept(0x00FFFFFFu));
    }

    public void DisposeWhileOtherThreadsAreCalling()
    {
        foreach (bool disposeImage in (bool[])[false, true])
        {
            using var pipeline = new Pipeline("invert()");
            using var image = new PageLockedImage(Unmapped);
            using var running = new CountdownEvent(2);
            void RunUntilDisposed()
            {
                uint[] target = new uint[Unmapped.Width * Unmapped.Height];
                running.Signal();
                while (true)
                {
                    pipeline.Run(image, new(target, Unmapped), Device);
                    Require(!target.ContainsAnyExcept(0x00FFFFFFu));
                }
            }
            void Caller() => RequireThrows<ObjectDisposedException>(RunUntilDisposed, "");

            Task[] callers = [Task.Run(Caller), Task.Run(Caller)];
            running.Wait();
            Thread.Sleep(20);
            (disposeImage ? image : (IDisposable)pipeline).Dispose();
            Task.WaitAll(callers);
        }
    }

    [MethodImpl(MethodImplOptions.NoInlining)]
    private static ImageSpan ViewOfForgottenImage() => new PageLockedImage(Unmapped);
}

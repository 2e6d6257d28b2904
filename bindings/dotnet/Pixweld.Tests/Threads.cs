namespace Pixweld.Tests;

/// <summary>Checks one pipeline running on several threads.</summary>
internal sealed class Threads : Checks
{
    public void EachGetsItsOwnPixelsAndMessagesWhileTheHeapIsCompacted()
    {
        using var pipeline = new Pipeline("median(3)");
        var layout = new ImageLayout(150, 100);
        byte[] Expected(int seed) => Command.Result("median(3)", Noise(layout, seed), layout);
        byte[][] expected = [.. Enumerable.Range(0, 4).Select(Expected)];
        void Work(int seed)
        {
            for (int round = 0; round < 30; round++)
            {
                // New arrays, small enough for the collector to move.
                byte[] source = Noise(layout, seed);
                byte[] target = Blank(source.Length);
                void Run(string device) =>
                    pipeline.Run(new(source, layout), new(target, layout), device, threads: seed);

                Run(Device);
                RequireSame(target, expected[seed], seed);
                RequireThrows<ArgumentException>(() => Run($"device{seed}"), $"device{seed}");
                GC.Collect(0, GCCollectionMode.Forced, blocking: true, compacting: true);
            }
        }

        Task.WaitAll(Enumerable.Range(0, expected.Length).Select(
            seed => Task.Factory.StartNew(() => Work(seed), TaskCreationOptions.LongRunning)));
    }
}
